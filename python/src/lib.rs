//! The extension module `swtree._native`. It only converts: every answer comes from the `swtree` crate.
//!
//! Results cross as the JSON that the program prints, and large ones as NumPy arrays. The package around this
//! module gives them their types.

mod audit;
mod job;
mod model;
mod proof;
mod questions;
mod sampling;
mod tables;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::audit::{audit, audit_samples, baseline};
    #[pymodule_export]
    use crate::model::{EdgeList, Model};
    #[pymodule_export]
    use crate::proof::{prove, verify};
    #[pymodule_export]
    use crate::questions::{Spectrum, check, curve, entropy, gap, mix, sampler_gap, solve};
    #[pymodule_export]
    use crate::sampling::{exact_samples, sample};
    #[pymodule_export]
    use crate::tables::places;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `swtree` program, and gives its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| swtree::cli::main(arguments))
    }
}
