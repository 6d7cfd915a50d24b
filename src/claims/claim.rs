//! What a claim is.

use std::fmt;

use proptest::strategy::BoxedStrategy;
use serde::Serialize;

use super::outcome::Outcome;
use crate::Result;
use crate::model::{Case, Hamiltonian, Model};
use crate::proof::Certificate;
use crate::random::Seed;
use crate::stats::Alpha;

/// What a run found of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Enough cases held, none failed, and every control was caught.
    Holds,
    /// Some case failed.
    Refuted,
    /// Neither: a listed case or too many drawn ones went undecided, a certificate was rejected, or a control got through.
    Undecided,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Holds => "holds",
            Self::Refuted => "refuted",
            Self::Undecided => "undecided",
        })
    }
}

/// A finite statement, with the instances to try it on and the code that checks one.
///
/// A claim of your own is a `static` that ends in `..Claim::USUAL`. It gets the same seeds, shrinking and verdict as
/// the paper's.
///
/// ```
/// use swtree::claims::{Claim, Effort, Outcome, Verdict, cases_of};
/// use swtree::{Boundary, Chain, Kernel, Model, Models, Rational};
///
/// fn has_no_zero(model: &Model, chain: &Chain) -> swtree::Result<Outcome> {
///     let kernel = Kernel::<Rational>::of_chain(model, chain)?;
///     let holds = (0..kernel.states()).all(|x| !kernel.row(x).contains(&Rational::ZERO));
///     Ok(Outcome::identity(holds, format!("{chain} can make every move")))
/// }
///
/// static EVERY_MOVE: Claim = Claim {
///     id: "every-move",
///     statement: "One scan can lead from any state to any other.",
///     drawn: Some(|| cases_of(Models::systems().max_states(9))),
///     check: |case, _| has_no_zero(&case.model, &Chain::Scan),
///     controls: &[("Glauber, which moves one vertex", |_| {
///         has_no_zero(&Model::tree(2, 1, 2, 1.0, Boundary::Free)?, &Chain::GLAUBER)
///     })],
///     ..Claim::USUAL
/// };
///
/// let report = EVERY_MOVE.run(&Effort::new(20, 0)?)?;
/// assert_eq!((report.verdict, report.decided(), report.controls_caught()), (Verdict::Holds, 20, 1));
/// # Ok::<(), swtree::Error>(())
/// ```
#[derive(Debug, Serialize)]
pub struct Claim {
    /// Its name, which also seeds its cases and begins the file name of a counterexample.
    pub id: &'static str,
    /// The result of the paper that it bears on.
    pub result: &'static str,
    /// What is claimed.
    pub statement: &'static str,
    /// The ids of the claims that its proof uses.
    pub rests_on: &'static [&'static str],
    /// What a proof in the manual gives of that result, as a sentence. The summary has it if the claim holds.
    #[serde(skip)]
    pub proves: &'static str,
    /// What holding shows of that result, as a sentence for the summary. Empty for a step of a proof.
    #[serde(skip)]
    pub shows: &'static str,
    /// What checking it does not show, beyond the limit of every finite test.
    #[serde(skip)]
    pub not_shown: &'static str,
    /// The verdict that a right program gives.
    #[serde(skip)]
    pub expected: Verdict,
    /// The models that it speaks of. A case on any other is vacuous, and is not checked.
    #[serde(skip)]
    pub domain: fn(&Model) -> bool,
    /// Certificates that a run on the claim's own cases verifies. Each must be accepted.
    #[serde(skip)]
    pub certificates: fn() -> &'static [Certificate],
    /// Cases that are always tried, the smallest first. Each must be decided.
    #[serde(skip)]
    pub listed: fn() -> Result<Vec<Case>>,
    /// More of them, too slow for any but a deep run.
    #[serde(skip)]
    pub deep: fn() -> Result<Vec<Case>>,
    /// Cases drawn at random.
    #[serde(skip)]
    pub drawn: Option<fn() -> BoxedStrategy<Case>>,
    /// Checks one case. [`Error::Unsupported`](crate::Error::Unsupported) makes it vacuous, and so does holding
    /// where no edge has a coupling, as at β = 0. Any other error leaves a listed or drawn case undecided.
    #[serde(skip)]
    pub check: fn(&Case, Chance) -> Result<Outcome>,
    /// The model whose size and parameters a case stands for, if it has any.
    #[serde(skip)]
    pub subject: fn(&Case) -> Option<Model>,
    /// What the same code must refute, or else the claim is undecided.
    #[serde(skip)]
    pub controls: &'static [Control],
}

/// A wrong chain, a model outside the hypothesis or a near miss, which the claim's own checking code must
/// refute: what it is, and how to run it.
pub type Control = (&'static str, fn(Chance) -> Result<Outcome>);

/// One case's randomness, and its share of the run's false alarms.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Chance {
    /// It depends on the run's seed, the claim and the case alone, so that a replay repeats it.
    pub seed: Seed,
    /// The chance with which a statistical test of this case may refute a true claim.
    pub alpha: Alpha,
}

impl Claim {
    /// A claim about every model that is expected to hold, with no cases and no controls yet.
    pub const USUAL: Self = Self {
        id: "",
        result: "",
        statement: "",
        rests_on: &[],
        proves: "",
        shows: "",
        not_shown: "",
        expected: Verdict::Holds,
        domain: |_| true,
        certificates: || &[],
        listed: || Ok(Vec::new()),
        deep: || Ok(Vec::new()),
        drawn: None,
        check: |_, _| Ok(Outcome::Vacuous),
        subject: |case| Some(case.model.clone()),
        controls: &[],
    };

    /// A claim about the paper's models: J = 1, no field, the Potts convention and no lattice.
    pub(super) const PAPER: Self = Self {
        domain: |model| *model.hamiltonian() == Hamiltonian::POTTS && model.lattice().is_none(),
        ..Self::USUAL
    };

    /// The broken chains and falsified statements that the same code must refute.
    pub fn controls(&self) -> impl Iterator<Item = &'static str> {
        self.controls.iter().map(|control| control.0)
    }
}
