//! Theorems from certificates.

use std::path::PathBuf;

use pyo3::prelude::*;
use swtree::proof::{Certificate, Judgement, Statement};

use crate::job::{Job, Result, json};

/// `words` are the boundary, the range of β and the gap, as the command line takes them.
#[pyfunction]
pub fn prove(
    py: Python<'_>,
    arity: usize,
    q: usize,
    words: (String, String, String),
    out: Option<PathBuf>,
    job: Job,
) -> Result<String> {
    let statement = Statement::parse(arity, q, &words.0, &words.1, &words.2)?;
    job.run(py, |_| {
        let (judgement, certificate) = Judgement::of_search(&statement)?;
        if let Some((certificate, out)) = certificate.zip(out) {
            certificate.save(out)?;
        }
        json(&judgement)
    })
}

#[pyfunction]
pub fn verify(py: Python<'_>, path: PathBuf, job: Job) -> Result<String> {
    job.run(py, |_| json(&Judgement::of(&Certificate::load(path)?)))
}
