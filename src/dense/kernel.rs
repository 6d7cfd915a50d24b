//! Transition matrices.

use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

use dashu::base::Gcd;

use crate::chain::{Chain, Step};
use crate::error::ensure;
use crate::model::Model;
use crate::numeric::{Interval, ROWS_A_TASK, Rational, Weight, is_semidefinite, sum};
use crate::random::outcomes;
use crate::{Error, Result, limits, parallel, progress};

/// The transition matrix of a chain on the states `0..n`.
///
/// # Panics
/// Its methods panic on a state that is not below n, and on a law, a function or another kernel that is not on
/// exactly n states.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel<W> {
    states: usize,
    entries: Vec<W>,
}

impl<W: Weight> Kernel<W> {
    /// Refuses a size that a dense matrix does not reach.
    pub(super) fn check_size(states: usize) -> Result<()> {
        ensure!(states > 0, Invalid, "a chain needs a state");
        let limit = limits::DENSE_STATES;
        ensure!(states <= limit, TooLarge, "a dense kernel has at most {limit} states, not {states}");
        Ok(())
    }

    pub(super) fn from_entries(states: usize, entries: Vec<W>) -> Self {
        Self { states, entries }
    }

    /// Starts from zeros, and lets `fill` write each row.
    pub(super) fn from_row_fn(states: usize, fill: impl Fn(usize, &mut [W]) + Sync) -> Self {
        let mut entries = vec![W::zero(); states * states];
        parallel::for_each_mut(&mut Vec::from_iter(entries.chunks_mut(states)), ROWS_A_TASK, |x, row| {
            progress::checkpoint();
            fill(x, row);
        });
        Self { states, entries }
    }

    /// The kernel of `step` on `states`, found by taking every branch of its own code.
    ///
    /// # Errors
    /// If the step leaves the states given, or cannot be enumerated (see [`outcomes`]).
    pub fn of_step<C>(step: &C, states: impl IntoIterator<Item = C::State>) -> Result<Self>
    where
        C: Step<State: Clone + Ord + Hash + Debug>,
    {
        let states: Vec<_> = states.into_iter().take(limits::DENSE_STATES + 1).collect();
        let n = states.len();
        Self::check_size(n)?;
        let index: HashMap<_, _> = states.iter().zip(0..).collect();
        ensure!(index.len() == n, Invalid, "a state is listed twice");
        let mut entries = vec![W::zero(); n * n];
        for (start, row) in states.iter().zip(entries.chunks_mut(n)) {
            progress::checkpoint();
            let ends = outcomes(|source| {
                let mut state = start.clone();
                step.step(&mut state, source);
                state
            });
            for (end, chance) in ends? {
                let stray =
                    || Error::Invalid(format!("a step from {start:?} reached {end:?}, which is not a state"));
                row[*index.get(&end).ok_or_else(stray)?] = chance;
            }
        }
        Ok(Self { states: n, entries })
    }

    /// The kernel of a built-in chain, from every branch of the code that samples it.
    pub fn of_sampler(model: &Model, chain: &Chain) -> Result<Self> {
        super::formula::check_dense(model, chain)?;
        if chain.moves_edges() {
            let model = model.random_cluster()?;
            Self::of_step(&chain.on_edges(model.clone())?, model.states()?)
        } else {
            let model = model.potts()?;
            Self::of_step(&chain.on_spins(model.clone())?, model.states()?)
        }
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.states
    }

    /// P(x, y).
    #[inline]
    pub fn entry(&self, x: usize, y: usize) -> &W {
        &self.row(x)[y]
    }

    /// P(x, ·).
    #[inline]
    pub fn row(&self, x: usize) -> &[W] {
        assert!(x < self.states, "state {x} is outside 0..{}", self.states);
        &self.entries[x * self.states..][..self.states]
    }

    #[track_caller]
    fn check_length(&self, len: usize) {
        assert!(len == self.states, "{len} states were given, and the kernel has {}", self.states);
    }

    /// Every pair of states.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<W> {
        let n = self.states;
        (0..n).flat_map(move |x| (0..n).map(move |y| (x, y)))
    }

    /// The same kernel in another type.
    pub fn map<V>(&self, convert: impl Fn(&W) -> V) -> Kernel<V> {
        Kernel { states: self.states, entries: self.entries.iter().map(convert).collect() }
    }

    /// The law one step after `law`.
    pub fn push(&self, law: &[W]) -> Vec<W> {
        self.check_length(law.len());
        let mut next = vec![W::zero(); self.states];
        for (mass, row) in
            law.iter().zip(self.entries.chunks(self.states)).filter(|(mass, _)| !mass.is_zero())
        {
            let moves = next.iter_mut().zip(row).filter(|(_, chance)| !chance.is_zero());
            moves.for_each(|(total, chance)| *total = mass.clone() * chance + &*total);
        }
        next
    }

    /// A step of this chain, then one of `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self { states: self.states, entries: (0..self.states).flat_map(|x| next.push(self.row(x))).collect() }
    }

    /// Independent chains stepping together: the Kronecker product, the first chain most significant.
    pub(crate) fn in_parallel(chains: impl IntoIterator<Item = Self>) -> Self {
        chains.into_iter().fold(Self::idle(1), |all, next| {
            let n = next.states;
            Self::from_row_fn(all.states * n, |x, row| {
                row.iter_mut().enumerate().for_each(|(y, entry)| {
                    *entry = all.entry(x / n, y / n).clone() * next.entry(x % n, y % n)
                });
            })
        })
    }

    /// The chain that never moves.
    pub(crate) fn idle(states: usize) -> Self {
        Self::from_row_fn(states, |x, row| row[x] = W::one())
    }

    /// The Dirichlet form ½ Σ μ(x) P(x,y) (f(x) − f(y))² under `law`.
    pub fn dirichlet(&self, law: &[W], f: &[W]) -> W {
        self.check_length(law.len());
        self.check_length(f.len());
        let moves = self.pairs().filter(|&(x, y)| x != y && !self.entry(x, y).is_zero());
        sum(moves.map(|(x, y)| (f[x].clone() - &f[y]).power(2) * &law[x] * self.entry(x, y))) / W::whole(2)
    }

    /// The least number of steps from `start` to each state that it reaches, or from each state that reaches it.
    pub(super) fn distances(&self, start: usize, forward: bool) -> Vec<Option<usize>> {
        let mut distance = vec![None; self.states];
        distance[start] = Some(0);
        let mut queue = std::collections::VecDeque::from([(start, 0)]);
        while let Some((x, steps)) = queue.pop_front() {
            for (y, known) in distance.iter_mut().enumerate() {
                if known.is_none() && !if forward { self.entry(x, y) } else { self.entry(y, x) }.is_zero() {
                    *known = Some(steps + 1);
                    queue.push_back((y, steps + 1));
                }
            }
        }
        distance
    }

    /// The classes of states that reach each other, each in increasing order.
    pub(super) fn communicating_classes(&self) -> Vec<Vec<usize>> {
        // Kosaraju: search depth first, then backwards from the states in the reverse of the order that they finished.
        let (n, mut finished) = (self.states, Vec::new());
        let mut is_left = vec![true; n];
        for start in 0..n {
            let mut path = Vec::from_iter(std::mem::take(&mut is_left[start]).then_some((start, 0..n)));
            while let Some((x, ahead)) = path.last_mut() {
                match ahead.find(|&y| !self.entry(*x, y).is_zero() && std::mem::take(&mut is_left[y])) {
                    Some(y) => path.push((y, 0..n)),
                    None => finished.extend(path.pop().map(|(x, _)| x)),
                }
            }
        }
        is_left.fill(true);
        let class_of = |last: usize| {
            let (mut class, mut done) = (vec![std::mem::take(&mut is_left[last]).then_some(last)?], 0);
            while let Some(&y) = class.get(done) {
                class.extend((0..n).filter(|&x| {
                    is_left[x] && !self.entry(x, y).is_zero() && std::mem::take(&mut is_left[x])
                }));
                done += 1;
            }
            class.sort_unstable();
            Some(class)
        };
        finished.into_iter().rev().filter_map(class_of).collect()
    }

    /// Refuses a chain that is periodic on the states that `start` reaches.
    pub(super) fn check_aperiodic(&self, start: usize) -> Result<()> {
        let distance = self.distances(start, true);
        let moves = self.pairs().filter(|&(x, y)| !self.entry(x, y).is_zero());
        let detours =
            moves.filter_map(|(x, y)| Some(distance[x]? + 1 - distance[y]?)).filter(|&extra| extra > 0);
        let period = detours.reduce(Gcd::gcd).unwrap_or(1);
        ensure!(period == 1, NotErgodic, "it has period {period}");
        Ok(())
    }

    /// Refuses a chain that is reducible or periodic.
    pub fn check_ergodic(&self) -> Result<()> {
        for forward in [true, false] {
            if let Some(far) = self.distances(0, forward).iter().position(Option::is_none) {
                let (from, to) = if forward { (0, far) } else { (far, 0) };
                return Err(Error::NotErgodic(format!("state {from} never reaches state {to}")));
            }
        }
        self.check_aperiodic(0)
    }
}

impl Kernel<Rational> {
    /// A state whose mass under `law` a step changes, if there is one.
    pub fn unbalanced(&self, law: &[Rational]) -> Option<usize> {
        self.push(law).iter().zip(law).position(|(after, before)| after != before)
    }

    /// A pair of states at which detailed balance under `law` fails, if there is one.
    pub fn irreversible(&self, law: &[Rational]) -> Option<(usize, usize)> {
        self.check_length(law.len());
        self.pairs().find(|&(x, y)| x < y && &law[x] * self.entry(x, y) != &law[y] * self.entry(y, x))
    }

    /// Whether this chain, reversible under `law`, has no negative eigenvalue.
    pub fn is_positive(&self, law: &[Rational]) -> bool {
        self.check_length(law.len());
        is_semidefinite(self.states, |x, y| &law[x] * self.entry(x, y))
    }

    /// Whether this chain's Dirichlet form is at least `factor` times `other`'s, for every function.
    /// Both must be reversible under `law`.
    pub(crate) fn dominates(&self, other: &Self, factor: &Rational, law: &[Rational]) -> bool {
        let excess = |x: usize, y: usize| self.entry(x, y) - factor * other.entry(x, y);
        let unit = |x: usize, y: usize| if x == y { Rational::ONE - factor } else { Rational::ZERO };
        self.pairs().all(|(x, y)| x == y || excess(x, y) >= Rational::ZERO)
            || is_semidefinite(self.states, |x, y| &law[x] * (unit(x, y) - excess(x, y)))
    }

    /// Encloses each entry.
    pub(crate) fn enclosed(&self) -> Kernel<Interval> {
        self.map(|entry| entry.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Blocks, Boundary};
    use crate::numeric::ratio;

    #[test]
    fn domination_ends_exactly_at_the_gap() {
        let model = Model::new(
            2,
            crate::model::Coupling::from_p(ratio(1, 2)).unwrap(),
            crate::model::CompleteTree::new(2, 1, Boundary::Free).unwrap(),
        )
        .unwrap();
        let [sw, redraw] = [Chain::Sw, Chain::Blocks(Blocks::Listed(vec![vec![0, 1, 2]]))]
            .map(|chain| Kernel::of_chain(&model, &chain).unwrap());
        let law = model.potts().unwrap().law().unwrap();
        assert!(sw.dominates(&redraw, &ratio(3, 4), &law));
        assert!(!sw.dominates(&redraw, &(ratio(3, 4) + ratio(1, u64::MAX)), &law));
    }
}
