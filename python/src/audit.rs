//! The audit of a Python function, and of states in an array.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use swtree::Error;
use swtree::analysis::Baseline;
use swtree::audit::samples::SampleAudit;
use swtree::audit::{Audit, Fields, Message, Reply, Request, Setting, in_batches};
use swtree::stats::Alpha;

use crate::job::{Caller, Job, Result, json};
use crate::model::{Model, edge_array, rows, table};
use crate::tables::Source;

/// Puts one request to `step`, a function from a dictionary of arrays to states and energies.
pub fn ask(caller: &Caller, step: &Arc<Py<PyAny>>, message: &Message) -> Result<Reply> {
    let &Message { q, beta, ising, vertices, steps, seed, .. } = message;
    let (step, edges, lattice) = (step.clone(), message.edges.to_vec(), message.lattice.clone());
    let (pinned, couplings, fields) =
        (message.pinned.clone(), message.couplings.clone(), message.fields.clone());
    let starts = message.starts.as_ref().map(|starts| starts.concat());
    let runs = message.starts.as_ref().map(Vec::len).or(message.runs);
    caller.call(move |py| {
        let request = PyDict::new(py);
        for (name, count) in [("q", q), ("vertices", vertices), ("steps", steps), ("seed", seed as usize)] {
            request.set_item(name, count)?;
        }
        request.set_item("runs", runs)?;
        request.set_item("beta", beta)?;
        request.set_item("ising", ising)?;
        request.set_item("edges", edge_array(py, &edges)?)?;
        request.set_item("pinned", pinned)?;
        request.set_item("lattice", lattice.map(|it| (it.kind, it.size, it.periodic)))?;
        request.set_item("starts", starts.map(|starts| table(py, starts, vertices)).transpose()?)?;
        request.set_item("couplings", couplings.map(|couplings| PyArray1::from_vec(py, couplings)))?;
        match fields {
            None => request.set_item("fields", py.None()),
            Some(Fields::Ising(fields)) => request.set_item("fields", PyArray1::from_vec(py, fields)),
            Some(Fields::Potts(fields)) => request.set_item("fields", table(py, fields.concat(), q)?),
        }?;
        let (states, energies): (PyReadonlyArray2<i64>, Option<PyReadonlyArray1<f64>>) =
            step.bind(py).call1((request,))?.extract()?;
        Ok(Reply { states: rows(&states), energies: energies.map(|energies| energies.as_array().to_vec()) })
    })
}

/// An option as `swtree.audit` takes it.
fn keyword(setting: &Setting) -> String {
    match setting {
        Setting::Lattices => "lattice=\"square\"".into(),
        Setting::With(feature) => format!("features=[\"{feature}\"]"),
        Setting::Ising | Setting::Energies => format!("{setting}=True"),
        other => format!("`{other}`"),
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct AuditOptions<'py> {
    models: Vec<PyRef<'py, Model>>,
    q: Vec<usize>,
    pinned: bool,
    lattice: Option<String>,
    open: bool,
    ising: bool,
    features: Vec<String>,
    max_vertices: Option<usize>,
    energies: bool,
    starts: bool,
    reversible: bool,
    chain: Option<String>,
    mix_steps: Option<usize>,
    skip: Vec<String>,
    budget: Option<usize>,
    max_time: Option<f64>,
    runs: Option<usize>,
    alpha: f64,
}

impl AuditOptions<'_> {
    fn audit(self, seed: u64) -> swtree::Result<Audit> {
        let Self { q, pinned, ising, max_vertices, energies, starts, reversible, budget, .. } = self;
        let mut lattices: Option<swtree::audit::Lattices> =
            self.lattice.as_deref().map(str::parse).transpose()?;
        lattices.iter_mut().for_each(|lattices| lattices.periodic = !self.open);
        if let Some(seconds) = self.max_time.filter(|seconds| seconds.is_nan() || *seconds <= 0.0) {
            return Err(Error::Invalid(format!(
                "max_time must be a positive number of seconds, not {seconds}"
            )));
        }
        Ok(Audit {
            skip: self.skip.iter().map(|name| name.parse()).collect::<swtree::Result<_>>()?,
            max_time: self.max_time.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            runs: self.runs,
            models: self.models.iter().map(|model| model.0.clone()).collect(),
            with: self.features.iter().map(|name| name.parse()).collect::<swtree::Result<_>>()?,
            chain: self.chain.as_deref().map(str::parse).transpose()?,
            mix_steps: self.mix_steps.unwrap_or(Audit::default().mix_steps),
            alpha: Alpha::new(self.alpha)?,
            lattices,
            q,
            pinned,
            ising,
            max_vertices,
            energies,
            starts,
            reversible,
            budget,
            seed,
        })
    }
}

/// The JSON, the text, whether it passed, and the model of any finding.
#[pyfunction]
pub fn audit(
    py: Python<'_>,
    step: Py<PyAny>,
    options: AuditOptions,
    job: Job,
) -> Result<(String, String, bool, Option<String>)> {
    let (audit, step) = (options.audit(job.seed)?, Arc::new(step));
    job.run(py, |caller| {
        let report = audit.run_batches(|message| ask(caller, &step, message))?.spelled(keyword);
        Ok((
            json(&report)?,
            report.to_string(),
            report.passed(),
            report.finding.map(|finding| finding.model.to_toml()),
        ))
    })
}

/// The JSON, the text, and whether it passed.
#[pyfunction]
pub fn audit_samples(
    py: Python<'_>,
    samples: Source,
    model: &Model,
    independent: bool,
    fit: bool,
    alpha: f64,
    job: Job,
) -> Result<(String, String, bool)> {
    let (audit, model) = (SampleAudit { independent, alpha: Alpha::new(alpha)? }, &model.0);
    let open = &samples.opener()?;
    let at = |model: &swtree::Model| audit.of_table(model, open()?);
    let report =
        job.run(py, |_| Ok(if fit { SampleAudit::at_fitted_beta(model, at) } else { at(model) }?))?;
    Ok((json(&report)?, report.to_string(), report.passed()))
}

/// The JSON, the text, whether the rerun agrees, and the table with its new values.
#[pyfunction]
pub fn baseline(
    py: Python<'_>,
    path: PathBuf,
    step: Py<PyAny>,
    job: Job,
) -> Result<(String, String, bool, String)> {
    let (baseline, step) = (Baseline::load(path)?, Arc::new(step));
    job.run(py, |caller| {
        let comparison = in_batches(
            |message| ask(caller, &step, message),
            |sampler| baseline.compare_with(&mut |request: &Request| sampler.answer(request)),
        )?;
        let changed = comparison.rows.iter().filter(|rerun| rerun.change.is_failure()).map(|rerun| {
            format!(
                "{}\n  old  {}\n  new  {}\n",
                rerun.answer.question.subject, rerun.numbers[0], rerun.numbers[1]
            )
        });
        let text = format!("{}{comparison}", changed.collect::<String>());
        Ok((json(&comparison)?, text, comparison.agrees(), baseline.accepting(&comparison)))
    })
}
