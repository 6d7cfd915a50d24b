//! Audits a heat-bath sweep exactly: it keeps the Gibbs law, but is not reversible.
//!
//! `cargo run --example audit_exact`

use swtree::audit::ExactAudit;
use swtree::{Potts, Source, Spin, Step, Weight};

/// Redraws each free vertex in turn, given its neighbours.
struct Sweep(Potts);

impl Step for Sweep {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        let (graph, w) = (self.0.graph(), self.0.coupling().w::<S::Weight>());
        for &u in graph.free() {
            let weight = |spin| w.power(graph.neighbours(u).filter(|&v| spins[v] != spin).count());
            let weights: Vec<_> = (0..self.0.q()).map(weight).collect();
            spins[u] = source.weighted(&weights);
        }
    }
}

fn main() -> swtree::Result<()> {
    // In a test, this line is all it takes.
    ExactAudit::default().assert_passes(|model| Ok(Sweep(model)));
    println!("stationary and ergodic on every model drawn");

    match (ExactAudit { reversible: true, ..ExactAudit::default() }).run(|model| Ok(Sweep(model)))? {
        Some(counterexample) => println!("not reversible:\n{counterexample}"),
        None => println!("and reversible"),
    }
    Ok(())
}
