//! SW's gap on millions of states, against its targets for two cores: `cargo bench --bench lanczos`.
//!
//! Add `-- symmetric` for the Ising tree of height 4 as well, which has 2³¹ states.

use std::fs;
use std::time::Instant;

use swtree::{Chain, Model, Result, RitzGap, Seed};

/// Arity, height, q, β, boundary, and the target in seconds.
const JOBS: [(usize, usize, usize, f64, &str, f64); 4] = [
    (4, 2, 2, 1.2, "random:1", 0.9),
    (3, 2, 3, 0.9, "random:1", 0.9),
    (2, 3, 3, 1.2, "random:1", 60.0),
    (2, 4, 2, 1.2, "mono", 140.0),
];

/// The most memory held since the last call, in MB, where Linux can tell.
fn peak_memory() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    fs::write("/proc/self/clear_refs", "5").ok()?;
    Some(peak.trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024 / 1_000_000)
}

fn main() -> Result<()> {
    let jobs = if std::env::args().any(|word| word == "symmetric") { &JOBS[..] } else { &JOBS[..3] };
    println!(
        "{:<42} {:>14} {:>6} {:>8} {:>7} {:>8}",
        "model", "gap", "steps", "seconds", "target", "peak MB"
    );
    for &(arity, height, q, beta, boundary, target) in jobs {
        let model = Model::tree(arity, height, q, beta, boundary.parse()?)?;
        let start = Instant::now();
        let RitzGap { gap, iterations, .. } = RitzGap::of(&model, &Chain::Sw, Seed::new(0))?;
        let seconds = start.elapsed().as_secs_f64();
        let peak = peak_memory().map_or_else(|| "unknown".into(), |megabytes| megabytes.to_string());
        println!(
            "{:<42} {gap:>14.12} {iterations:>6} {seconds:>8.2} {target:>7} {peak:>8}",
            model.to_string()
        );
    }
    Ok(())
}
