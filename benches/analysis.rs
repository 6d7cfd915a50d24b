//! Times the exact methods against their targets: `cargo bench --bench analysis`.

use std::time::Instant;

use swtree::{
    Boundary, Chain, Coupling, Embedding, FiniteChain, Graph, Method, Model, Result, gap, solve,
    spatial_mixing,
};

fn timed<T>(job: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    job().map(|result| (start.elapsed().as_secs_f64(), result))
}

fn row(job: &str, seconds: f64, target: f64, result: impl std::fmt::Display) {
    let verdict = if seconds <= target { "met" } else { "MISSED" };
    println!("{job:46} {seconds:7.2} s  target {target:4} s {verdict:6}  {result}");
}

fn main() -> Result<()> {
    for (chain, beta, boundary) in [
        (Chain::Sw, 1.2, Boundary::Random(1)),
        (Chain::Sw, 4.0, Boundary::Random(1)),
        (Chain::GLAUBER, 4.0, Boundary::Free),
    ] {
        let (seconds, found) =
            timed(|| gap(&Model::tree(2, 2, 3, beta, boundary)?, &chain, Method::Certified, 0))?;
        let bounds = found.bounds.unwrap_or_default();
        let result = format!("gap {:.3}, relative width {:.0e}", bounds.upper(), bounds.relative_width());
        row(&format!("certified {chain}, 2,187 states, β = {beta}"), seconds, 2.0, result);
    }

    for (n, target) in [(200, 0.5), (4096, 10.0)] {
        let row_of = |x: usize| {
            let row: Vec<_> = (0..n).map(|y| 1.1 + ((x * x + 3 * y + x * y) as f64).sin()).collect();
            let total: f64 = row.iter().sum();
            row.iter().map(|entry| entry / total).collect::<Vec<_>>()
        };
        let rows: Vec<_> = (0..n).map(row_of).collect();
        let (seconds, chain) = timed(|| FiniteChain::from_rows(&rows))?;
        row(&format!("from_rows, {n} dense states"), seconds, target, chain.note().unwrap_or_default());
    }

    for q in 2..=4 {
        let (mut slowest, mut missing) = (0.0f64, 0);
        for beta in [0.1, 0.3, 0.6, 0.9, 1.1, 1.3, 1.5, 1.7, 2.0, 2.5, 3.0, 4.0, 6.0, 10.0] {
            for boundary in [Boundary::Mono, Boundary::Free] {
                let model = Model::tree(2, 100, q, beta, boundary)?;
                let (seconds, found) = timed(|| gap(&model, &Chain::Sw, Method::Bounds, 0))?;
                slowest = slowest.max(seconds);
                for ell in (1..=3).filter(|_| found.proof.is_none()) {
                    missing += usize::from(
                        2.0 * (ell + 1) as f64 * spatial_mixing(&model, ell)?.vm.upper().to_f64() < 1.0,
                    );
                }
            }
        }
        row(
            &format!("bracket, h = 100, q = {q}, slowest of 28"),
            slowest,
            1.0,
            format!("{missing} lower bounds missed"),
        );
    }

    for (d, height, target) in [(2, 19, 2.0), (10, 6, 2.0), (2, 23, 20.0), (10, 7, 20.0)] {
        let model = Model::tree(d, height, 3, 1.0, Boundary::Random(1))?;
        let (seconds, found) = timed(|| solve(&model, 1))?;
        row(
            &format!("solve, lag 1, d = {d}, {} vertices", model.free_vertices()),
            seconds,
            target,
            format!("log Z {:.9}", found.log_z),
        );
    }

    let two_colours = Model::tree(2, 400, 3, 1.94, Boundary::Repeat(vec![0, 1]))?;
    let (seconds, found) = timed(|| gap(&two_colours, &Chain::Sw, Method::Bounds, 0))?;
    row(
        "bracket, repeat:0,1, h = 400, q = 3",
        seconds,
        5.0,
        format!("{:.4}", found.bounds.unwrap_or_default()),
    );

    let (seconds, (bounds, wired)) = timed(|| {
        let embedding =
            Embedding::new(&Model::new(20, Coupling::from_beta(0.097)?, Graph::complete(64)?)?, 2, 10)?;
        Ok((embedding.bounds()?, embedding.wired_gap_lower()?))
    })?;
    row(
        "embed, N = 64, k = 10",
        seconds,
        5.0,
        format!("gap ≤ {:.4}, wired ≥ {wired:.4}", bounds.gap_upper()),
    );
    for n in [64, 128, 192, 256] {
        let (seconds, bounds) = timed(|| Embedding::new(&Embedding::critical_graph(20, n)?, 2, 4)?.bounds())?;
        let result =
            format!("rc-sw ≤ {:.3}, rc-heat-bath ≤ {:.3}", bounds.by_comparison, bounds.heat_bath_gap_upper);
        row(&format!("embed, N = {n}, k = 4"), seconds, 20.0, result);
    }
    Ok(())
}
