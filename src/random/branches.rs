//! The source that takes every branch of a step in turn.

use std::collections::BTreeMap;

use super::{BAD_WEIGHTS, Seed, Source, Stream};
use crate::error::ensure;
use crate::numeric::{Weight, Wide, sum};
use crate::{Error, Result};

/// Choices on one branch past which a step is taken to be a rejection loop.
const DEPTH: usize = 512;
/// Branches of one step.
const BRANCHES: usize = 1 << 21;

/// One choice on the current branch.
#[derive(Debug)]
struct Fork<W> {
    arity: usize,
    /// The options not yet finished, the current one last, each with the chance of the branch so far.
    options: Vec<(usize, W)>,
}

/// A [`Source`] that replays a step once for each way that its choices can fall. See [`outcomes`].
#[derive(Debug)]
pub struct Branches<W> {
    path: Vec<Fork<W>>,
    depth: usize,
    fault: Option<Error>,
    /// After a fault the step still has to return, and only real randomness ends a rejection loop.
    escape: Option<Box<Stream>>,
}

impl<W: Weight> Branches<W> {
    fn chance(&self) -> W {
        self.path.last().and_then(|fork| fork.options.last()).map_or_else(W::one, |option| option.1.clone())
    }

    fn choose(&mut self, arity: usize, weight: impl Fn(usize) -> W) -> usize {
        if self.fault.is_none() {
            match self.follow(arity, weight) {
                Ok(choice) => return choice,
                Err(fault) => self.fault = Some(fault),
            }
        }
        self.escape.get_or_insert_with(|| Box::new(Seed::new(0).stream())).uniform(arity.max(1))
    }

    fn follow(&mut self, arity: usize, weight: impl Fn(usize) -> W) -> Result<usize> {
        if self.depth == DEPTH {
            return Err(Error::RejectionLoop(DEPTH));
        }
        if self.depth == self.path.len() {
            ensure!(arity <= BRANCHES, TooLarge, "a choice among {arity} options is too wide to enumerate");
            let mut options: Vec<_> = (0..arity).rev().map(|i| (i, weight(i))).collect();
            options.retain(|option| !option.1.is_zero());
            let is_sound = |weight: Wide| weight.is_finite() && !weight.is_negative();
            ensure!(
                !options.is_empty() && options.iter().all(|option| is_sound(option.1.approx())),
                Invalid,
                "{BAD_WEIGHTS}"
            );
            let scale = self.chance() / sum(options.iter().map(|option| option.1.clone()));
            let options = options.into_iter().map(|(i, weight)| (i, weight * &scale)).collect();
            self.path.push(Fork { arity, options });
        }
        let fork = &self.path[self.depth];
        self.depth += 1;
        fork.options.last().filter(|_| fork.arity == arity).map(|option| option.0).ok_or_else(hidden_state)
    }

    /// Moves to the next branch, if there is one.
    fn advance(&mut self) -> bool {
        self.depth = 0;
        while let Some(fork) = self.path.last_mut() {
            fork.options.pop();
            if !fork.options.is_empty() {
                return true;
            }
            self.path.pop();
        }
        false
    }
}

fn hidden_state() -> Error {
    Error::Invalid(
        "the step did not repeat itself on the same choices: it keeps state or has other randomness".into(),
    )
}

impl<W: Weight> Source for Branches<W> {
    type Weight = W;

    fn uniform(&mut self, n: usize) -> usize {
        self.choose(n, |_| W::one())
    }

    fn weighted(&mut self, weights: &[W]) -> usize {
        self.choose(weights.len(), |i| weights[i].clone())
    }

    fn odds(&mut self, yes: &W, no: &W) -> bool {
        self.choose(2, |i| [no, yes][i].clone()) == 1
    }
}

/// The law of what `experiment` returns, found by running it on every branch.
///
/// ```
/// use swtree::{Rational, Source, outcomes, ratio};
///
/// let law = outcomes::<Rational, _>(|dice| dice.uniform(6) + dice.uniform(6) + 2)?;
/// assert_eq!(law[&7], ratio(1, 6));
/// # Ok::<(), swtree::Error>(())
/// ```
///
/// # Errors
/// On a rejection loop, on more than 2²¹ branches, and on an experiment that its choices do not determine.
pub fn outcomes<W: Weight, T: Ord>(
    mut experiment: impl FnMut(&mut Branches<W>) -> T,
) -> Result<BTreeMap<T, W>> {
    let mut source = Branches { path: Vec::new(), depth: 0, fault: None, escape: None };
    let mut law = BTreeMap::new();
    let mut deepest = 0;
    for _ in 0..BRANCHES {
        let outcome = experiment(&mut source);
        if let Some(fault) = source.fault {
            return Err(fault);
        }
        if source.depth < source.path.len() {
            return Err(hidden_state());
        }
        deepest = deepest.max(source.depth);
        let total = law.entry(outcome).or_insert_with(W::zero);
        *total = source.chance() + &*total;
        if !source.advance() {
            return Ok(law);
        }
    }
    Err(Error::TooLarge(format!(
        "the step has over {BRANCHES} branches, {deepest} choices deep; use a smaller model, and no rejection loop"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::{Rational, ratio};

    #[test]
    fn a_bias_of_one_in_a_trillion_shows() {
        let p = ratio(1, 2) + ratio(1, 1_000_000_000_000);
        let law =
            outcomes(|source| (source.coin(&p), source.weighted(&[1, 0, 2].map(Rational::from)))).unwrap();
        assert_eq!(law.len(), 4);
        assert_eq!(law[&(true, 2)], p * ratio(2, 3));
    }

    #[test]
    fn a_rejection_loop_is_named_whichever_side_repeats() {
        for again in [0, 2] {
            let law = outcomes::<Rational, _>(|source| while source.uniform(3) == again {});
            assert_eq!(law, Err(Error::RejectionLoop(DEPTH)));
        }
    }

    #[test]
    fn hidden_state_and_negative_weights_are_refused() {
        let mut calls = 0;
        let drifting = outcomes::<Rational, _>(|source| {
            calls += 1;
            source.uniform(calls + 1)
        });
        assert_eq!(drifting, Err(hidden_state()));
        assert!(outcomes(|source| source.coin(&ratio(3, 2))).is_err());
    }
}
