//! The samplers' speeds beside a union-find step, set-up excluded: `cargo bench --bench samplers`.
//!
//! Name sections to run only those: `memory`, `sw`, `threads`, `glauber`, `others`. `dwave_gibbs.py` times the
//! peer for `glauber`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use swtree::{Boundary, Model, Result, Sampler, Seed, Start};

const BETA: f64 = 1.2;

/// The nanoseconds that `work` takes: the least mean over five batches of at least 40 ms.
fn time(mut work: impl FnMut()) -> f64 {
    let mut calls = 1;
    let mut batch = |calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| work());
        start.elapsed()
    };
    while batch(calls) < Duration::from_millis(40) {
        calls *= 2;
    }
    (0..5).map(|_| batch(calls).as_secs_f64() * 1e9 / f64::from(calls)).fold(f64::INFINITY, f64::min)
}

fn root(up: &mut [u32], mut u: usize) -> usize {
    while up[u] as usize != u {
        up[u] = up[up[u] as usize];
        u = up[u] as usize;
    }
    u
}

/// The baseline, in ns a vertex: a textbook step on the binary Ising tree of 2²⁰ − 1 vertices under `mono`,
/// with a generator much cheaper than ChaCha.
fn union_find() -> f64 {
    let mut state = 1u64;
    let mut splitmix = || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    };
    let (n, steps, p) = ((1usize << 20) - 1, 8, (-(-BETA).exp_m1() * 2f64.powi(64)) as u64);
    // Vertex 0 is the whole boundary, and vertex u has the children 2u and 2u + 1.
    let (mut spins, mut up, mut least) = (vec![0u8; n + 1], vec![0u32; n + 1], Duration::MAX);
    // Timed in place: through a closure, the compiler loses the lengths and the step slows by a tenth.
    for _ in 0..5 {
        let start = Instant::now();
        for _ in 0..steps {
            up.iter_mut().enumerate().for_each(|(u, up)| *up = u as u32);
            for child in 2..=2 * n + 1 {
                let (a, b) = (child / 2, if child > n { 0 } else { child });
                if spins[a] == spins[b] && splitmix() < p {
                    let (a, b) = (root(&mut up, a), root(&mut up, b));
                    up[a.max(b)] = a.min(b) as u32;
                }
            }
            for u in 1..=n {
                let root = root(&mut up, u);
                spins[u] = if root == u { splitmix() as u8 & 1 } else { spins[root] };
            }
        }
        least = least.min(start.elapsed());
    }
    black_box(spins);
    least.as_secs_f64() * 1e9 / (steps * n) as f64
}

fn ising(height: usize, boundary: Boundary) -> Result<Model> {
    Model::tree(2, height, 2, BETA, boundary)
}

fn vertices(model: &Model) -> f64 {
    model.free_vertices().to_f64().value()
}

/// The nanoseconds of a step of one replica, with an observation after `every` steps.
fn step(model: &Model, chain: &str, replicas: usize, every: u64, threads: usize) -> Result<f64> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a thread pool");
    pool.install(|| {
        let mut sampler = Sampler::new(model, &chain.parse()?, replicas, Start::Mono, Seed::new(0))?;
        let work = || {
            sampler.advance(every);
            black_box(sampler.observe());
        };
        Ok(time(work) / (every as f64 * replicas as f64))
    })
}

/// The most bytes that this process has held, where Linux says.
fn peak_bytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    kib.parse().ok().map(|kib: f64| kib * 1024.0)
}

fn memory() -> Result<()> {
    println!("sw at 2^28 vertices, peak bytes a vertex (target 1)");
    for (boundary, start) in [(Boundary::Mono, Start::Gibbs), (Boundary::Random(1), Start::Random)] {
        let model = ising(27, boundary.clone())?;
        Sampler::new(&model, &"sw".parse()?, 1, start, Seed::new(0))?.step();
        let shown = peak_bytes().map_or("unknown".into(), |bytes| format!("{:.2}", bytes / vertices(&model)));
        println!("  {boundary}, {start:?} start: {shown}");
    }
    Ok(())
}

fn sw() -> Result<()> {
    let baseline = union_find();
    println!("sw on one thread, ns a vertex and step; union-find takes {baseline:.2}");
    let potts = |q| Model::tree(2, 19, q, BETA, Boundary::Mono);
    for (job, model, replicas, target) in [
        ("q = 2, 2^20 vertices", potts(2)?, 1, 25),
        ("q = 3", potts(3)?, 1, 10),
        ("q = 4", potts(4)?, 1, 10),
        ("q = 10", potts(10)?, 1, 10),
        ("random boundary", ising(19, Boundary::Random(1))?, 1, 10),
        ("d = 3", Model::tree(3, 12, 2, BETA, Boundary::Mono)?, 1, 10),
        ("2^10 vertices", ising(9, Boundary::Mono)?, 1, 10),
        ("2^26 vertices", ising(25, Boundary::Mono)?, 1, 10),
        ("q = 10, d = 3, random", Model::tree(3, 12, 10, BETA, Boundary::Random(1))?, 1, 10),
        ("q = 10, 2^10, random", Model::tree(2, 9, 10, BETA, Boundary::Random(1))?, 1, 10),
        ("1024 replicas of 31", ising(4, Boundary::Mono)?, 1024, 10),
    ] {
        let ns = step(&model, "sw", replicas, 1, 1)? / vertices(&model);
        println!("  {job:<24}{ns:7.3}{:7.1}x (target {target}x)", baseline / ns);
    }
    Ok(())
}

fn threads() -> Result<()> {
    let model = ising(23, Boundary::Mono)?;
    let ratio = step(&model, "sw", 1, 1, 1)? / step(&model, "sw", 1, 1, 2)?;
    println!("sw at 2^24 vertices: two threads are {ratio:.2}x one (target 1.7x)");
    Ok(())
}

fn glauber() -> Result<()> {
    println!("glauber, ns an update, observed after each sweep and after each update");
    for height in [9, 14, 19] {
        let model = ising(height, Boundary::Mono)?;
        let [sweep, update] = [2 << height, 1].map(|every| step(&model, "glauber", 1, every, 1));
        println!("  2^{} vertices{:9.2}{:9.2}", height + 1, sweep?, update?);
    }
    Ok(())
}

fn others() -> Result<()> {
    println!("other chains at 2^20 vertices, ns a step");
    for chain in ["rc-heat-bath", "subtree:3"] {
        println!("  {chain:<14}{:8.1}", step(&ising(19, Boundary::Mono)?, chain, 1, 1000, 1)?);
    }
    let wiring =
        Boundary::Wiring((0..1 << 10).map(|class| (class..1 << 20).step_by(1 << 10).collect()).collect());
    for (chain, boundary) in [("even-odd", Boundary::Mono), ("tiled:3", Boundary::Mono), ("rc-sw", wiring)] {
        let model = ising(19, boundary)?;
        println!("  {chain:<14}{:8.1} a vertex", step(&model, chain, 1, 1, 1)? / vertices(&model));
    }
    Ok(())
}

fn main() -> Result<()> {
    let asked: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    // Memory comes first, since a process has only one peak.
    let sections = [
        ("memory", memory as fn() -> _),
        ("sw", sw),
        ("threads", threads),
        ("glauber", glauber),
        ("others", others),
    ];
    let wanted = |name: &str| asked.is_empty() || asked.iter().any(|word| word == name);
    sections.into_iter().filter(|section| wanted(section.0)).try_for_each(|section| section.1())
}
