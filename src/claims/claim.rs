//! What a claim is.

use std::fmt;

use proptest::strategy::BoxedStrategy;
use serde::Serialize;

use super::outcome::Outcome;
use crate::Result;
use crate::model::{Case, Model};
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
    /// Neither: a listed case or too many drawn ones went undecided, or a control got through.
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
#[derive(Debug)]
pub struct Claim {
    /// The name that `swtree check` takes.
    pub id: &'static str,
    /// The result of the paper that it bears on.
    pub result: &'static str,
    /// What is claimed.
    pub statement: &'static str,
    /// The ids of the claims that its proof uses.
    pub rests_on: &'static [&'static str],
    /// What holding shows of that result, as a clause for the summary. Empty for a step of a proof.
    pub shows: &'static str,
    /// What checking it does not show, beyond the limit of every finite test.
    pub not_shown: &'static str,
    /// The verdict that a right program gives.
    pub expected: Verdict,
    /// Cases that are always tried, the smallest first. Each must be decided.
    pub(super) listed: fn() -> Result<Vec<Case>>,
    /// More of them, too slow for any but a deep run.
    pub(super) deep: fn() -> Result<Vec<Case>>,
    /// Cases drawn at random.
    pub(super) drawn: Option<fn() -> BoxedStrategy<Case>>,
    pub(super) check: fn(&Case, Chance) -> Result<Outcome>,
    /// The model whose size and parameters a case stands for, if it has any.
    pub(super) subject: fn(&Case) -> Option<Model>,
    pub(super) controls: &'static [Control],
}

/// A wrong chain, a model outside the hypothesis or a near miss, which the claim's own checking code must
/// refute: what it is, and how to run it.
pub(super) type Control = (&'static str, fn(Chance) -> Result<Outcome>);

/// One case's randomness, and its share of the run's false alarms.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chance {
    pub seed: Seed,
    pub alpha: Alpha,
}

impl Claim {
    /// What most claims leave as it is.
    pub(super) const USUAL: Self = Self {
        id: "",
        result: "",
        statement: "",
        rests_on: &[],
        shows: "",
        not_shown: "",
        expected: Verdict::Holds,
        listed: || Ok(Vec::new()),
        deep: || Ok(Vec::new()),
        drawn: None,
        check: |_, _| Ok(Outcome::Vacuous),
        subject: |case| Some(case.model.clone()),
        controls: &[],
    };

    /// The broken chains and falsified statements that the same code must refute.
    pub fn controls(&self) -> impl Iterator<Item = &'static str> {
        self.controls.iter().map(|control| control.0)
    }
}
