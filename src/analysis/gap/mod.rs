//! The spectral gap, by the strongest method in reach.

mod advice;
mod baseline;
mod bracket;
mod estimate;
mod matrix;
mod method;
mod question;
mod slowest;
mod subject;
mod sw;
mod sweep;
mod theorem;
mod tiles;
mod uniform;

pub use baseline::{Baseline, Change, Comparison, Rerun};
pub(crate) use bracket::{from_above, sw_from_below};
pub use estimate::Side;
pub(crate) use estimate::{Advance, External};
pub use method::Method;
pub use question::{Answer, Question, Subject};
use serde::{Serialize, Serializer};
use serde_json::json;
pub use slowest::{Ranking, SlowestBoundary, slowest_boundary};
pub use subject::Boundaries;
pub use sweep::PerSweep;
pub use theorem::Proof;
pub(crate) use theorem::delta;
pub(crate) use uniform::proved_by_percolation;
pub use uniform::{Family, Route, uniform_gap};

use crate::chain::Chain;
use crate::dense::{NumericalGap, gap_of, numerical_gap_of};
use crate::error::{ensure, within_reach};
use crate::matrix_free::Plan;
use crate::model::Model;
use crate::numeric::{Figure, Interval, Rational, Weight, Wide, serial};
use crate::random::Seed;
use crate::tree::Tree;
use crate::{Error, Evidence, Result, limits};

/// The seconds that a method may be expected to take, unless it was asked for by name.
const PATIENCE: f64 = 60.0;
/// States up to which the eigenvalues of a chain that is not reversible come quickest from its matrix.
const SMALL: usize = 128;

/// What is known of a gap: 1 less the second largest modulus of an eigenvalue.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// The gap, or its estimate. `None` if it is only bounded, or its enclosure is wide.
    #[serde(rename = "gap")]
    pub value: Option<Wide>,
    /// Rigorous bounds. An estimate has them only where they show that it lies above the gap.
    #[serde(flatten, serialize_with = "serial::ends")]
    pub bounds: Option<Interval>,
    /// What stands behind the result.
    pub evidence: Evidence,
    /// The method that ran; never [`Method::Auto`].
    #[serde(serialize_with = "serial::text")]
    pub method: Method,
    /// For an estimate, where what it measures lies against the gap.
    pub side: Option<Side>,
    /// For an estimate, a 95% interval for what it measures: for a reversible chain, the variational bound.
    #[serde(flatten, serialize_with = "with_confidence")]
    pub interval: Option<[f64; 2]>,
    /// For an estimate, the steps between the states that it compared.
    pub lag: Option<u64>,
    /// For Lanczos, how far the eigenvalue found can be from a true one. For Arnoldi and for a matrix, an estimate of that.
    pub residual: Option<f64>,
    /// For a bracket, the numbers that the paper's proof ran on.
    pub proof: Option<Proof>,
    /// For a whole family of trees, the argument that gave the best bound.
    #[serde(skip)]
    pub route: Option<Route>,
    /// Why a bound is trivial, or what the value does not say.
    pub note: Option<String>,
}

fn with_confidence<S: Serializer>(interval: &Option<[f64; 2]>, serializer: S) -> Result<S::Ok, S::Error> {
    json!({"interval": interval, "confidence": interval.map(|_| 0.95)}).serialize(serializer)
}

impl Gap {
    /// What rounding adds to the residual of an iteration.
    const ROUNDING: f64 = 1e-8 * limits::LANCZOS_GAP;

    fn new(method: Method, evidence: Evidence) -> Self {
        Self {
            value: None,
            bounds: None,
            evidence,
            method,
            residual: None,
            side: None,
            interval: None,
            lag: None,
            proof: None,
            route: None,
            note: None,
        }
    }

    /// The rigorous lower bound, which is 0 if there is none.
    pub fn lower(&self) -> Wide {
        self.bounds.map_or(Wide::ZERO, |bounds| bounds.lower())
    }

    /// A gap in an enclosure, which gives it a value only if it is narrow.
    fn enclosed(method: Method, bounds: Interval) -> Self {
        let value = bounds.value();
        Self {
            value,
            bounds: Some(bounds),
            note: value.is_none().then(|| "the enclosure is too wide to give the gap a value".into()),
            ..Self::new(method, Evidence::Certified)
        }
    }

    /// The value, to at most `digits` significant digits and no more than its accuracy supports. For a bracket
    /// those are the digits that its ends share.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub(crate) fn shown(&self, digits: usize) -> Option<String> {
        let Some(value) = self.value else {
            let upper = self
                .confidence_interval()
                .map(|it| (Figure::AtMost(it.upper()), it.telling_digits().min(digits)));
            return upper.map_or_else(
                || self.bounds?.shared_digits(digits),
                |(end, digits)| Some(format!("≤ {end:.digits$}")),
            );
        };
        let figure = match (self.confidence_interval(), self.bounds) {
            (Some(interval), _) => return Some(format!("{value:.*}", interval.telling_digits().min(digits))),
            (None, Some(bounds)) => Figure::Within(bounds),
            // A smaller gap than Lanczos takes was found in a way that keeps its digits.
            (None, None) => {
                Figure::near(value, self.residual.unwrap_or(0.0) + Self::ROUNDING.min(1e-8 * value.to_f64()))
            }
        };
        Some(format!("{figure:.digits$}"))
    }

    /// Whether it is an estimate from above of which there is no more to say.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub(crate) fn is_plain_estimate(&self) -> bool {
        self.side == Some(Side::Above)
            && self.bounds.is_none()
            && self.value.is_some()
            && self.note.as_ref().is_some_and(|note| !note.contains(';'))
    }

    /// [`Gap::interval`], in the type that prints its ends outward.
    pub(crate) fn confidence_interval(&self) -> Option<Interval> {
        self.interval.map(|[low, high]| Interval::new(low.into(), high.into()))
    }
}

fn is_sw(chain: &Chain) -> bool {
    matches!(chain, Chain::Sw | Chain::ClusterSw)
}

/// The model and chain of fewest states that have this gap, with their number if a dense kernel holds them.
fn smallest_equal(model: &Model, chain: &Chain) -> (Model, Chain, Option<usize>) {
    // SW on spins and on edges share their gap, so the smaller state space serves.
    let mut equals = vec![(model.clone(), chain.clone())];
    if is_sw(chain) {
        equals.extend(Tree::for_sw(model).map(|tree| (Model::clone(&tree), Chain::Sw)));
        equals.extend([Chain::Sw, Chain::ClusterSw].map(|other| (model.clone(), other)));
    }
    let sized = equals.into_iter().filter_map(|(model, chain)| {
        let states = chain.state_count(&model).filter(|&states| states <= limits::DENSE_STATES)?;
        chain.check(&model).is_ok().then_some((model, chain, Some(states)))
    });
    sized.min_by_key(|equal| equal.2).unwrap_or_else(|| (model.clone(), chain.clone(), None))
}

fn certified(model: &Model, chain: &Chain) -> Result<Gap> {
    let (model, chain, _) = smallest_equal(model, chain);
    Ok(Gap::enclosed(Method::Certified, gap_of(&model, &chain)?))
}

fn formula(model: &Model, chain: &Chain) -> Result<Gap> {
    model.require_uniform("the formula")?;
    let applies = is_sw(chain) && Tree::of(model).is_ok_and(|tree| tree.height() > 0) && !model.has_pins();
    ensure!(applies, Unsupported, "the formula is for sw and rc-sw on a free tree with an edge");
    let gap = model.coupling().free_gap::<Rational>(model.q());
    Ok(Gap {
        value: Some(Wide::from(&gap)),
        bounds: Some(Interval::from(&gap)),
        ..Gap::new(Method::Formula, Evidence::Exact)
    })
}

/// The gap by Lanczos or Arnoldi, if that should take at most `patience` seconds.
fn iterated(model: &Model, chain: &Chain, patience: f64, seed: Seed) -> Result<Gap> {
    let method = if chain.is_reversible() { Method::Lanczos } else { Method::Arnoldi };
    let without_matrix = || {
        let plan = Plan::new(model, chain)?;
        let seconds = plan.seconds();
        ensure!(
            seconds <= patience,
            TooLarge,
            "the iteration takes about {seconds:.0} s; ask for it with `method {method}`"
        );
        plan.gap(seed)
    };
    let from_matrix = || numerical_gap_of(model, chain);
    let NumericalGap { gap, error: residual } =
        match chain.state_count(model).filter(|_| method == Method::Arnoldi) {
            Some(..=SMALL) => from_matrix(),
            // Powers of the matrix keep the digits of a gap that is too small for the iteration.
            Some(..=limits::DENSE_STATES) => within_reach(without_matrix())?.map_or_else(from_matrix, Ok),
            _ => without_matrix(),
        }?;
    let is_sensitive = method == Method::Arnoldi && residual > 1e-8 * gap;
    let note = is_sensitive.then(|| {
        format!(
            "the eigenvalue is very sensitive to rounding: the gap is {gap:.3e}, give or take {residual:.0e}"
        )
    });
    let has_digits = !is_sensitive || Interval::around(gap.into(), residual.into()).value().is_some();
    Ok(Gap {
        value: has_digits.then(|| gap.into()),
        residual: Some(residual),
        note,
        ..Gap::new(method, Evidence::Numerical)
    })
}

/// The gap from the dense kernel or from the formula, if either gives it.
fn outright(model: &Model, chain: &Chain) -> Result<Option<Gap>> {
    match chain.is_reversible() {
        true => Ok(within_reach(certified(model, chain))?.or_else(|| formula(model, chain).ok())),
        false => Ok(None),
    }
}

/// The strongest rigorous answer, if there is one in reach.
fn rigorous(model: &Model, chain: &Chain) -> Result<Option<Gap>> {
    match outright(model, chain)? {
        None if bracket::applies(model, chain) => within_reach(bracket::bracket(model, chain)),
        found => Ok(found),
    }
}

/// Rigorous bounds on the gap, or else a numerical gap with its error, if either takes about a minute at most.
pub(super) fn enclosure(model: &Model, chain: &Chain) -> Result<Option<(Interval, Evidence)>> {
    if chain.is_reversible()
        && let Some(gap) = rigorous(model, chain)?
    {
        return Ok(gap.bounds.map(|bounds| (bounds, Evidence::Certified)));
    }
    // No method reaches this far, and a refusal takes time to find its advice.
    if chain.state_count(model).is_none() && model.edge_states().is_none() {
        return Ok(None);
    }
    let found = match gap(model, chain, Method::Auto, 0) {
        Err(Error::TooLarge(_) | Error::Unsupported(_)) => return Ok(None),
        found => found?,
    };
    // A residual leaves rounding out, which costs no gap that is reported a relative 1e-8.
    let around =
        |(gap, residual): (Wide, f64)| Interval::around(gap, Wide::from(residual) + gap * Wide::from(1e-8));
    Ok(found.value.zip(found.residual).map(|near| (around(near).min(Interval::one()), Evidence::Numerical)))
}

fn auto(model: &Model, chain: &Chain, seed: Seed) -> Result<Gap> {
    if let Some(gap) = outright(model, chain)? {
        return Ok(gap);
    }
    match iterated(model, chain, PATIENCE, seed) {
        Err(Error::TooLarge(_)) if bracket::applies(model, chain) => bracket::bracket(model, chain),
        answer => answer,
    }
}

/// The gap of `chain` on `model`. Only iterations and estimates use the seed.
///
/// ```
/// use swtree::{Boundary, Chain, Method, Model, gap};
///
/// let tall = Model::tree(2, 20, 2, 1.2, Boundary::Mono)?;
/// let bounds = gap(&tall, &Chain::Sw, Method::Auto, 0)?.bounds.unwrap();
/// assert!(bounds.lower().to_f64() > 0.3875 && bounds.upper().to_f64() < 0.3880);
/// # Ok::<(), swtree::Error>(())
/// ```
pub fn gap(model: &Model, chain: &Chain, method: Method, seed: impl Into<Seed>) -> Result<Gap> {
    let seed = seed.into();
    chain.check(model)?;
    let found = match method {
        Method::Auto => auto(model, chain, seed),
        Method::Certified => certified(model, chain),
        Method::Formula => formula(model, chain),
        Method::Lanczos | Method::Arnoldi => iterated(model, chain, f64::INFINITY, seed),
        Method::Bounds => bracket::bracket(model, chain),
        Method::Estimate => estimate::estimate(model, chain, None, None, seed),
    };
    found.map_err(|refusal| advice::advised(refusal, model, chain, method))
}

/// Brackets the gap of SW on a tree, and spends up to some minutes to bring the upper bound within `width` times
/// the lower. Where that is out of reach, [`Gap::note`] says why.
///
/// ```
/// use swtree::analysis::bracket_gap;
/// use swtree::{Boundary, Chain, Model};
///
/// let tall = Model::tree(2, 30, 2, 1.2, Boundary::Repeat(vec![0, 1]))?;
/// let bounds = bracket_gap(&tall, &Chain::Sw, 1.001)?.bounds.unwrap();
/// assert_eq!(format!("{:.3}", bounds.lower()), "0.120");
/// # Ok::<(), swtree::Error>(())
/// ```
pub fn bracket_gap(model: &Model, chain: &Chain, width: f64) -> Result<Gap> {
    chain.check(model)?;
    ensure!(is_sw(chain), Unsupported, "a width can be asked of the bracket of sw and rc-sw, not of {chain}");
    bracket::bracket_with(model, chain, sw::asked(width)?)
        .map_err(|refusal| advice::advised(refusal, model, chain, Method::Bounds))
}

/// Estimates the gap of `chain` from above, from about `samples` stationary steps in all; by default as
/// many as take a few seconds.
///
/// What is estimated is the variational bound: the least Dirichlet form over variance among sums of some
/// counts. It lies above the gap, and far above if the slow mode lives on states that the runs never visit.
/// Where a quick certified bound shows that, the result has [`Gap::bounds`] and its note says so.
///
/// Under `scan`, which is not reversible, it is the rate at which those counts are forgotten, and [`Gap::side`] says so.
pub fn estimate_gap(
    model: &Model,
    chain: &Chain,
    samples: Option<u64>,
    seed: impl Into<Seed>,
) -> Result<Gap> {
    estimate_at(model, chain, samples, None, seed.into())
}

fn estimate_at(
    model: &Model,
    chain: &Chain,
    samples: Option<u64>,
    lag: Option<u64>,
    seed: Seed,
) -> Result<Gap> {
    chain.check(model)?;
    estimate::check(samples, lag)?;
    estimate::estimate(model, chain, samples, lag, seed)
        .map_err(|refusal| advice::advised(refusal, model, chain, Method::Estimate))
}
