//! Gaps and spectra past the dense kernel, against their targets for two cores: `cargo bench --bench lanczos`.
//!
//! Add `-- large` for the jobs that take over some seconds each.

use std::fs;
use std::time::Instant;

use swtree::analysis::spectrum;
use swtree::model::{Hamiltonian, Lattice, Terms};
use swtree::{Chain, Coupling, Method, Model, Result, gap};

/// The Ising β at which the square lattice is critical.
const CRITICAL: f64 = 0.440_686_793_509_771_5;

fn tree(arity: usize, height: usize, q: usize, beta: f64, boundary: &str) -> Result<Model> {
    Model::tree(arity, height, q, beta, boundary.parse()?)
}

fn ising(lattice: &str, coupling: f64, field: f64) -> Result<Model> {
    let hamiltonian =
        Hamiltonian { ising: true, couplings: Terms::Same(coupling), fields: Terms::Same(field) };
    Model::new(2, Coupling::from_beta(CRITICAL)?, lattice.parse::<Lattice>()?)?.with_hamiltonian(hamiltonian)
}

/// The most memory held since the last call, in MB, where Linux can tell.
fn peak_memory() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    fs::write("/proc/self/clear_refs", "5").ok()?;
    Some(peak.trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024 / 1_000_000)
}

/// Times `job`, which gives a gap and says what it did.
fn time(
    chain: &Chain,
    model: &Model,
    target: Option<f64>,
    job: impl Fn() -> Result<(f64, String)>,
) -> Result<()> {
    let start = Instant::now();
    let (gap, work) = job()?;
    let (seconds, target) =
        (start.elapsed().as_secs_f64(), target.map_or("-".into(), |target| target.to_string()));
    let peak = peak_memory().map_or_else(|| "unknown".into(), |megabytes| megabytes.to_string());
    println!("{gap:>14.12} {work:>10} {seconds:>8.2} {target:>7} {peak:>8}  {chain} on {model}");
    Ok(())
}

fn main() -> Result<()> {
    let torus = ising("square:4", 1.0, 0.0)?;
    let mut jobs = vec![
        (Chain::Sw, tree(4, 2, 2, 1.2, "random:1")?, Some(0.7)),
        (Chain::Sw, tree(3, 2, 3, 0.9, "random:1")?, Some(0.7)),
        (Chain::Sw, torus.clone(), Some(120.0)),
        (Chain::Wolff, torus.clone(), None),
        (Chain::GLAUBER, ising("square:4x5", 1.0, 0.0)?, None),
        (Chain::Scan, ising("square:4x5", 1.0, 0.0)?, None),
    ];
    if std::env::args().any(|word| word == "large") {
        jobs.extend([
            (Chain::Sw, tree(2, 3, 3, 1.2, "random:1")?, Some(60.0)),
            (Chain::Sw, tree(2, 4, 2, 1.2, "mono")?, Some(140.0)),
            (Chain::Sw, ising("square:4", 1.0, 0.1)?, None),
            (Chain::Sw, ising("square:3x6", 1.0, 0.0)?, None),
            (Chain::Sw, ising("triangular:4x4", -1.0, 0.0)?, None),
            (Chain::Wolff, ising("square:3x6", 1.0, 0.0)?, None),
            (Chain::GLAUBER, ising("square:5", 1.0, 0.0)?, None),
        ]);
    }
    println!("{:>14} {:>10} {:>8} {:>7} {:>8}", "gap", "work", "seconds", "target", "peak MB");
    for (chain, model, target) in &jobs {
        let job = || {
            gap(model, chain, Method::Lanczos, 0)
                .map(|found| (found.value.map_or(f64::NAN, |gap| gap.to_f64()), "the gap".into()))
        };
        time(chain, model, *target, job)?;
    }
    for chain in [Chain::Sw, Chain::GLAUBER] {
        let job = || {
            spectrum(&torus, &chain, 6, 0).map(|found| (found.gap().unwrap_or(f64::NAN), "6 modes".into()))
        };
        time(&chain, &torus, None, job)?;
    }
    Ok(())
}
