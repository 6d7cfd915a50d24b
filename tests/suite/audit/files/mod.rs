//! The audit of samples: right runs pass, faulty ones fail with their cause, and files are read as they are saved.

mod faulty;
#[cfg(feature = "cli")]
mod formats;
mod right;
mod runs;

use swtree::audit::samples::{SampleAudit, SampleReport};
use swtree::model::{Hamiltonian, Lattice, Terms};
use swtree::{Coupling, Model};

const CRITICAL: f64 = 0.440_686_8;

fn potts(lattice: &str, q: usize, beta: f64) -> Model {
    let (size, is_open) = lattice.strip_suffix(" open").map_or((lattice, false), |size| (size, true));
    Model::new(q, Coupling::from_beta(beta).unwrap(), size.parse::<Lattice>().unwrap().periodic(!is_open))
        .unwrap()
}

fn ising(lattice: &str, beta: f64, field: f64) -> Model {
    potts(lattice, 2, beta)
        .with_hamiltonian(Hamiltonian { fields: Terms::Same(field), ..Hamiltonian::ISING })
        .unwrap()
}

/// Couplings and fields of both signs, in no pattern.
fn glass(lattice: &str, beta: f64) -> Model {
    let model = ising(lattice, beta, 0.0);
    let graph = model.graph().unwrap();
    let terms =
        |count: usize, size: f64| Terms::Each((0..count).map(|i| size * ((i * i) as f64).sin()).collect());
    let (couplings, fields) = (terms(graph.edges().len(), 1.5), terms(graph.vertices(), 0.7));
    model.with_hamiltonian(Hamiltonian { ising: true, couplings, fields }).unwrap()
}

fn of_run(model: &Model, rows: &[Vec<u8>]) -> SampleReport {
    SampleAudit::default().of_rows(model, rows).unwrap()
}

fn independent() -> SampleAudit {
    SampleAudit { independent: true, ..SampleAudit::default() }
}
