//! Mixing times by repeated squaring, with every rounding accounted for.

mod doubles;
mod orbits;
mod power;
mod wholes;

use std::ops::Range;

use dashu::base::BitTest;
use doubles::Doubles;
pub(crate) use power::Goal;
use power::Power;
use serde::Serialize;
use wholes::Fractions;

use super::{Kernel, law_of};
use crate::chain::Chain;
use crate::error::ensure;
use crate::model::Model;
use crate::numeric::serial::Whole;
use crate::numeric::{Interval, Natural, Rational, Wide};
use crate::{Error, Evidence, Result, limits, progress};

/// States of a kernel that is taken in whole numbers.
const WHOLE_STATES: usize = 512;
/// The same in a field, where each cluster brings a denominator of its own.
const WHOLE_STATES_IN_FIELDS: usize = 64;
/// Word products to spend on one attempt in whole numbers: a minute at most.
const WORK: f64 = 1e11;

/// What is known of a mixing time: the least t at which every start is within ¼ of the stationary law, or
/// within the distance that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "WrittenTime")]
pub struct MixingTime {
    /// It is at least this.
    pub lower: Natural,
    /// It is at most this.
    pub upper: Option<Natural>,
    /// The weaker evidence of the two bounds.
    pub evidence: Evidence,
}

impl MixingTime {
    const UNKNOWN: Self = Self { lower: Natural::ZERO, upper: None, evidence: Evidence::Certified };

    /// The mixing time, where the bounds meet.
    pub fn steps(&self) -> Option<&Natural> {
        self.upper.as_ref().filter(|upper| **upper == self.lower)
    }
}

/// How a [`MixingTime`] is serialised.
#[derive(Serialize)]
struct WrittenTime {
    mixing_time: Option<Whole>,
    lower: Whole,
    upper: Option<Whole>,
    evidence: Evidence,
}

impl From<MixingTime> for WrittenTime {
    fn from(time: MixingTime) -> Self {
        let mixing_time = time.steps().cloned().map(Whole);
        Self { mixing_time, lower: Whole(time.lower), upper: time.upper.map(Whole), evidence: time.evidence }
    }
}

/// Narrows `known`: doubles t until mixed, then settles its binary digits. Distance never grows with t.
///
/// Where the error hides the answer, it goes on as if that were `guess`. Only sure answers are kept.
fn bisect<P: Power>(
    kernel: P,
    goal: &Goal,
    mut doublings: usize,
    guess: Option<bool>,
    known: &mut MixingTime,
) {
    let mut test = |power: &P, steps: &Natural| {
        if *steps < known.lower || known.upper.as_ref().is_some_and(|upper| upper <= steps) {
            return Some(*steps >= known.lower);
        }
        progress::report(|| format!("distance after {:.6} steps", Interval::from(steps).upper()));
        let mixed = power.is_mixed(goal);
        match mixed {
            Some(true) => known.upper = Some(steps.clone()),
            Some(false) => known.lower = steps + Natural::ONE,
            None => {}
        }
        mixed.or(guess)
    };
    test(&kernel.identity(), &Natural::ZERO);
    let (mut squares, mut next) = (Vec::new(), kernel);
    let mut verdict = test(&next, &Natural::ONE);
    while verdict == Some(false) && doublings > 0 {
        let square = next.times(&next);
        squares.push(std::mem::replace(&mut next, square));
        verdict = test(&next, &(Natural::ONE << squares.len()));
        doublings -= 1;
    }
    if let Some(mut unmixed) = squares.pop().filter(|_| verdict == Some(true)) {
        let mut steps = Natural::ONE << squares.len();
        while let Some(square) = squares.pop() {
            let (longer, more) = (unmixed.times(&square), &steps + (Natural::ONE << squares.len()));
            match test(&longer, &more) {
                Some(false) => (unmixed, steps) = (longer, more),
                Some(true) => {}
                None => break,
            }
        }
    }
}

/// A kernel and its law, in rationals.
type Exactly = (Kernel<Rational>, Vec<Rational>);

/// Makes `known` exact in whole numbers of ever more bits, or says why that is too much work. `digits` is about the
/// number of binary digits of the mixing time; 1 or less if that is not known.
fn settle((kernel, law): Exactly, digits: usize, goal: &Goal, known: &mut MixingTime) -> Result<()> {
    let fractions = Fractions::new(&kernel, &law);
    let fine = goal.eps.denominator().bit_len() - goal.eps.numerator().bit_len();
    // Errors grow like t, and the distance moves by about ε/t a step, so t needs twice its own bits.
    let mut bits = (2 * digits + 48).max(108) + fine;
    while known.steps().is_none() {
        let doublings = (bits - fine) / 2 - 16;
        let needed = known.upper.as_ref().map_or(doublings, |upper| upper.bit_len());
        ensure!(
            fractions.work(bits).is_some_and(|work| 2.0 * needed as f64 * work <= WORK),
            TooLarge,
            "powers of {} states in {bits} bits would take over a minute",
            law.len()
        );
        bisect(fractions.rounded(bits), goal, doublings, None, known);
        bits *= 2;
    }
    Ok(())
}

/// A dense kernel with its stationary law, ready to be raised to powers.
pub(crate) struct Powers<'a> {
    pub(super) kernel: Kernel<Interval>,
    pub(super) law: Vec<Interval>,
    /// Whether the chain is known to have detailed balance, so that its gap tells roughly how long it takes.
    pub(super) is_reversible: bool,
    /// Why the chain never mixes from one state, if it does not.
    pub(super) aperiodic: Result<()>,
    /// If the chain is only known to be near this kernel: how near its rows and its law are, in the 1-norm.
    pub(super) blur: Option<[f64; 2]>,
    /// The kernel and the law in rationals, or why they are out of reach.
    pub(super) exactly: Box<dyn Fn() -> Result<Exactly> + 'a>,
}

impl<'a> Powers<'a> {
    pub fn new(model: &'a Model, chain: &'a Chain) -> Result<Self> {
        let (kernel, law) = (Kernel::of_chain(model, chain)?, law_of(model, chain)?);
        let n = kernel.states();
        let exactly = move || {
            let most = limits::EXACT_EDGES;
            ensure!(model.edges() <= most.into(), TooLarge, "whole numbers take at most {most} edges");
            let fits = n <= WHOLE_STATES_IN_FIELDS || !model.hamiltonian().has_fields();
            ensure!(fits, TooLarge, "in a field, whole numbers take at most {WHOLE_STATES_IN_FIELDS} states");
            Ok((Kernel::of_chain(model, chain)?, law_of(model, chain)?))
        };
        let aperiodic = if chain.is_positive() { Ok(()) } else { kernel.check_aperiodic(0) };
        Ok(Self {
            kernel,
            law,
            is_reversible: chain.is_reversible(),
            aperiodic,
            blur: None,
            exactly: Box::new(exactly),
        })
    }

    /// Makes every answer hold for all chains whose rows are within `blur` of these.
    ///
    /// The two laws differ by at most `blur` times the sum of the contraction coefficients of all powers. Those are at
    /// most 1, and halve with each mixing time.
    pub(super) fn blurred(self, blur: f64) -> Self {
        let mut known = MixingTime::UNKNOWN;
        bisect(self.doubles(), &Goal::default(), self.doublings(), Some(false), &mut known);
        let steps = known.upper.map_or(f64::INFINITY, |steps| Interval::from(&steps).upper().to_f64());
        Self { blur: Some([blur, (2.0 * steps * blur).min(2.0)]), ..self }
    }

    fn doubles(&self) -> Doubles {
        Doubles::new(&self.kernel, &self.law, self.blur.unwrap_or_default())
    }

    /// As many squares are kept as fit in memory.
    fn doublings(&self) -> usize {
        (limits::MEMORY / 2 / (8 * self.states().pow(2))).min(64)
    }

    pub fn states(&self) -> usize {
        self.law.len()
    }

    /// The mixing time. Doubles decide most; a tie or a very slow chain calls for whole numbers. Where that is too
    /// much work the result is a bracket, with the reason.
    pub fn time(&self, goal: &Goal) -> Result<(MixingTime, Option<String>)> {
        let (n, mut known) = (self.states(), MixingTime::UNKNOWN);
        if n == 1 {
            return Ok((MixingTime { upper: Some(Natural::ZERO), evidence: Evidence::Exact, ..known }, None));
        }
        if goal.start != Some(0..n) {
            self.aperiodic.clone()?;
        }
        if let Some([_, law_blur]) = self.blur {
            bisect(self.doubles(), goal, self.doublings(), Some(true), &mut known);
            if known.steps().is_none() && law_blur < 2.0 * Wide::from(&goal.eps).to_f64() {
                bisect(self.doubles(), goal, self.doublings(), Some(false), &mut known);
            }
            let why =
                known.steps().is_none().then(|| "the chains that round to them do not all mix alike".into());
            return Ok((known, why));
        }
        bisect(self.doubles(), goal, self.doublings(), None, &mut known);
        if known.steps().is_some() {
            return Ok((known, None));
        }
        let mut in_wholes = || {
            ensure!(n <= WHOLE_STATES, TooLarge, "whole numbers take at most {WHOLE_STATES} states, not {n}");
            let exactly = (self.exactly)()?;
            let gap = if self.is_reversible { self.kernel.gap(&self.law).upper() } else { Wide::ONE };
            settle(exactly, gap.exponent().unsigned_abs() as usize, goal, &mut known)
        };
        let why = match in_wholes() {
            Err(Error::TooLarge(why)) => Some(format!("doubles cannot settle the last step, and {why}")),
            settled => settled.map(|()| None)?,
        };
        Ok((known, why))
    }

    /// The two ends of the total variation at steps 0, 1, 2, …, from a start as in [`Goal`].
    pub fn distances(&self, start: Option<Range<usize>>) -> impl Iterator<Item = [f64; 2]> + use<> {
        self.doubles().distances(start)
    }
}

/// The mixing time of a built-in chain, from its dense kernel.
pub(crate) fn mixing_time_of(model: &Model, chain: &Chain) -> Result<MixingTime> {
    Ok(Powers::new(model, chain)?.time(&Goal::default())?.0)
}
