//! Gaps, mixing times, entropy, spectra, sums and the paper's claims.

use std::sync::Arc;

use pyo3::prelude::*;
use swtree::analysis::{Boundaries, Mixing, Question, Subject, entropy_loss};
use swtree::audit::in_batches;
use swtree::claims::{self, Effort};
use swtree::files::Table;
use swtree::model::Case;
use swtree::{Chain, FiniteChain};

use crate::audit::ask;
use crate::job::{Job, Result, json};
use crate::model::{Model, fraction};
use crate::tables::Source;

/// A chain as Python gives it.
#[derive(FromPyObject)]
pub enum Given<'py> {
    BuiltIn(PyRef<'py, Model>, String),
    Matrix(Source<'py>),
}

/// The same, in a form that needs no interpreter.
enum Asked<'a> {
    BuiltIn(Box<swtree::Model>, Chain),
    Matrix(Box<Table<'a>>),
}

impl Given<'_> {
    fn asked(&self) -> Result<Asked<'_>> {
        Ok(match self {
            Self::BuiltIn(model, chain) => Asked::BuiltIn(model.0.clone().into(), chain.parse()?),
            Self::Matrix(source) => Asked::Matrix(source.table()?.into()),
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct GapOptions {
    method: Option<String>,
    width: Option<f64>,
    samples: Option<u64>,
    tries: Option<usize>,
    lag: Option<u64>,
    per_sweep: bool,
    all_heights: bool,
    boundary: Option<String>,
}

fn subject(model: swtree::Model, all_heights: bool, boundary: Option<&str>) -> swtree::Result<Subject> {
    Subject::over(model, all_heights, boundary.map_or(Ok(Boundaries::Given), str::parse)?)
}

impl GapOptions {
    fn subject(&self, model: swtree::Model) -> swtree::Result<Subject> {
        subject(model, self.all_heights, self.boundary.as_deref())
    }

    fn put(&self, mut question: Question, job: Job) -> swtree::Result<Question> {
        question.method = self.method.as_deref().map_or(Ok(question.method), str::parse)?;
        (question.width, question.samples, question.tries) = (self.width, self.samples, self.tries);
        (question.lag, question.per_sweep, question.seed) = (self.lag, self.per_sweep, job.seed);
        Ok(question)
    }
}

#[pyfunction]
pub fn gap(py: Python<'_>, chain: Given, options: GapOptions, job: Job) -> Result<String> {
    let asked = chain.asked()?;
    job.run(py, |_| match asked {
        Asked::Matrix(table) => json(&Question::of_matrix(FiniteChain::read(*table)?).answer()?),
        Asked::BuiltIn(model, chain) => {
            json(&options.put(Question::new(options.subject(*model)?, chain), job)?.answer()?)
        }
    })
}

#[pyfunction]
pub fn sampler_gap(
    py: Python<'_>,
    model: &Model,
    step: Py<PyAny>,
    options: GapOptions,
    job: Job,
) -> Result<String> {
    let (question, step) =
        (options.put(Question::of_sampler(options.subject(model.0.clone())?), job)?, Arc::new(step));
    job.run(py, |caller| {
        json(&in_batches(|message| ask(caller, &step, message), |sampler| question.answer_with(sampler))?)
    })
}

#[pyfunction]
pub fn entropy(
    py: Python<'_>,
    model: &Model,
    chain: &str,
    all_heights: bool,
    boundary: Option<&str>,
    job: Job,
) -> Result<String> {
    job.run(py, |_| json(&entropy_loss(subject(model.0.clone(), all_heights, boundary)?, &chain.parse()?)?))
}

fn mixing<'a>(
    model: &'a swtree::Model,
    chain: &'a Chain,
    start: Option<&str>,
    job: Job,
) -> Result<Mixing<'a>> {
    let start = start.map(str::parse).transpose()?;
    Ok(start.into_iter().fold(Mixing::new(model, chain).seed(job.seed), Mixing::start))
}

#[pyfunction]
pub fn mix(py: Python<'_>, chain: Given, eps: &str, start: Option<&str>, job: Job) -> Result<String> {
    let (asked, eps) = (chain.asked()?, fraction(eps)?);
    job.run(py, |_| match asked {
        Asked::Matrix(table) => json(&FiniteChain::read(*table)?.mixing_report(&eps)?),
        Asked::BuiltIn(model, chain) => json(&mixing(&model, &chain, start, job)?.time(&eps)?),
    })
}

#[pyfunction]
pub fn curve(
    py: Python<'_>,
    chain: Given,
    steps: Option<usize>,
    start: Option<&str>,
    job: Job,
) -> Result<String> {
    let asked = chain.asked()?;
    job.run(py, |_| match asked {
        Asked::Matrix(table) => json(&FiniteChain::read(*table)?.curve(steps)?),
        Asked::BuiltIn(model, chain) => json(&mixing(&model, &chain, start, job)?.curve(steps)?),
    })
}

/// Kept, so that its large arrays are only formed if they are asked for.
#[pyclass(frozen, module = "swtree._native")]
pub struct Spectrum(swtree::analysis::Spectrum);

#[pymethods]
impl Spectrum {
    #[new]
    fn new(py: Python<'_>, chain: Given, top: usize, job: Job) -> Result<Self> {
        let asked = chain.asked()?;
        job.run(py, |_| {
            Ok(Self(match asked {
                Asked::Matrix(table) => FiniteChain::read(*table)?.spectrum(top, job.seed),
                Asked::BuiltIn(model, chain) => swtree::analysis::spectrum(&model, &chain, top, job.seed),
            }?))
        })
    }

    fn json(&self) -> Result<String> {
        json(&self.0)
    }

    fn npz(&self, py: Python<'_>, job: Job) -> Result<Vec<u8>> {
        job.run(py, |_| Ok(self.0.to_npz()?))
    }
}

#[pyfunction]
pub fn solve(py: Python<'_>, model: &Model, lags: usize, job: Job) -> Result<String> {
    job.run(py, |_| json(&swtree::solve(&model.0, lags)?))
}

/// The JSON, the table, and whether all was as expected.
#[pyfunction]
pub fn check(
    py: Python<'_>,
    ids: Vec<String>,
    model: Option<&Model>,
    cases: usize,
    deep: bool,
    job: Job,
) -> Result<(String, String, bool)> {
    let (ids, case) =
        (Vec::from_iter(ids.iter().map(String::as_str)), model.map(|model| Case::from(model.0.clone())));
    job.run(py, |_| {
        let run = claims::check(&ids, case.as_ref(), &Effort::new(cases, job.seed)?.deep(deep))?;
        Ok((json(&run)?, run.to_string(), run.is_as_expected()))
    })
}
