//! The search for the spin boundary of a complete tree at which some objective is largest.
//!
//! It tries every pattern up to symmetry, for the longest period that the budget allows, and then climbs
//! from the best through longer periods. On a small tree that period is the whole boundary.

use std::collections::{BTreeSet, HashSet};

use crate::error::ensure;
use crate::model::{Boundary, CompleteTree, Model, Spin};
use crate::random::{Seed, Source, Stream};
use crate::{Error, Result, parallel, progress};

/// Spins that the listing of all patterns of one period may hold.
const LISTED_SPINS: usize = 1 << 21;
/// The longest period of a climb.
const LONGEST: usize = 256;
/// Moves tried side by side. It is fixed, so that the threads do not change the result.
const BATCH: usize = 8;

/// The worst boundary that a search found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Worst<V> {
    /// The model under that boundary.
    pub model: Model,
    /// The objective there.
    pub value: V,
    /// The boundaries given to the objective.
    pub tried: usize,
    /// Those of them that it refused as too large.
    pub refused: usize,
    /// Whether every spin boundary was weighed, up to symmetry. If not, a worse one may exist.
    pub exhaustive: bool,
}

/// Seeks the spin boundary of `model`'s tree with the largest `objective`, in at most `budget` calls of it.
///
/// The objective must not change when subtrees are swapped or spins renamed. To seek a least value, wrap it in
/// [`Reverse`](std::cmp::Reverse). Among equals the first tried wins, and `mono` is tried first.
pub(crate) fn worst_boundary<V: PartialOrd + Send>(
    model: &Model,
    budget: usize,
    seed: Seed,
    objective: impl Fn(&Model) -> Result<V> + Sync,
) -> Result<Worst<V>> {
    let refusal = || Error::Unsupported("the search for a worst boundary needs a complete tree".into());
    let (tree, q) = (model.complete_tree().ok_or_else(refusal)?, model.spins()?);
    ensure!(budget >= 1, Invalid, "the search for a worst boundary must try at least one");
    let (d, positions) = (tree.arity(), tree.width(tree.height() + 1).unwrap_or(usize::MAX));
    let mut search =
        Search { model, tree, objective, budget, seen: HashSet::new(), best: None, refusals: Vec::new() };

    // Short of the whole boundary, the listing leaves half the budget for the climb.
    let listings = (1..=if d == 1 { 0 } else { tree.height() + 1 })
        .map_while(|levels| patterns(d, levels, q, if levels > tree.height() { budget } else { budget / 2 }));
    let listing = listings.last().unwrap_or_else(|| vec![vec![0]]);
    let is_whole = listing[0].len() == positions;
    search.weigh(listing)?;
    if !is_whole {
        // Periods that need not divide a power of d.
        let cycles = (2..=q.min(2 * d).min(positions)).map(|period| (0..period).collect());
        search.weigh(cycles.take(BATCH).collect())?;
        search.climb(q, positions, &mut seed.stream())?;
    }

    let Search { seen, best, mut refusals, .. } = search;
    let refused = refusals.len();
    let (pattern, value) = best.ok_or_else(|| refusals.swap_remove(0))?;
    let model = under(model, tree, pattern)?;
    Ok(Worst { model, value, tried: seen.len(), refused, exhaustive: is_whole && refused == 0 })
}

/// The model under a repeated `pattern`.
fn under(model: &Model, tree: &CompleteTree, pattern: Vec<Spin>) -> Result<Model> {
    let boundary = match pattern.len() {
        1 => Boundary::Mono,
        period if tree.width(tree.height() + 1) == Some(period) => Boundary::Spins(pattern),
        _ => Boundary::Repeat(pattern),
    };
    model.with_shape(CompleteTree::new(tree.arity(), tree.height(), boundary)?)
}

struct Search<'a, F, V> {
    model: &'a Model,
    tree: &'a CompleteTree,
    objective: F,
    budget: usize,
    seen: HashSet<Vec<Spin>>,
    best: Option<(Vec<Spin>, V)>,
    refusals: Vec<Error>,
}

impl<F: Fn(&Model) -> Result<V> + Sync, V: PartialOrd + Send> Search<'_, F, V> {
    /// Gives the objective the patterns that are new, while the budget lasts.
    fn weigh(&mut self, patterns: Vec<Vec<Spin>>) -> Result<()> {
        let (Self { model, tree, budget, .. }, objective) = (&*self, &self.objective);
        let (model, tree, budget) = (*model, *tree, *budget);
        let mut fresh: Vec<_> = patterns.iter().map(|pattern| shortest(pattern)).collect();
        fresh.retain(|pattern| self.seen.len() < budget && self.seen.insert(pattern.clone()));
        progress::report(|| format!("trying boundaries: {} of at most {budget}", self.seen.len()));
        let values: Vec<_> =
            parallel::map(fresh.iter(), |pattern| objective(&under(model, tree, pattern.clone())?))
                .into_iter()
                .collect();
        for (pattern, value) in fresh.into_iter().zip(values) {
            match value {
                Err(refusal @ Error::TooLarge(_)) => self.refusals.push(refusal),
                value => {
                    let value = value?;
                    let is_number = value.partial_cmp(&value).is_some();
                    ensure!(is_number, Invalid, "the objective is NaN at {}", under(model, tree, pattern)?);
                    if self.best.as_ref().is_none_or(|best| value > best.1) {
                        self.best = Some((pattern, value));
                    }
                }
            }
        }
        Ok(())
    }

    /// Changes the best pattern a block at a time. Each move first repeats it up to some multiple of its period.
    fn climb(&mut self, q: usize, positions: usize, source: &mut Stream) -> Result<()> {
        let d = self.tree.arity();
        // Moves that give nothing new cost no budget, so the rounds are bounded too.
        for _ in 0..self.budget {
            let Some((best, _)) = self.best.as_ref().filter(|_| self.seen.len() < self.budget) else { break };
            let longest = positions.min(LONGEST.max(d)).max(best.len());
            let moves = (0..BATCH).map(|_| {
                let mut pattern = best.clone();
                while pattern.len() * d <= longest && (pattern.len() == 1 || source.uniform(2) == 0) {
                    pattern = pattern.repeat(d);
                }
                let size = d.pow(source.uniform(pattern.len().ilog(d).max(1) as usize) as u32);
                let first = size * source.uniform(pattern.len() / size);
                let block = &mut pattern[first..first + size];
                let old = block[source.uniform(size)];
                // Spins that no pin has are alike, so one of them stands for all.
                let palette = q.min(best.iter().max().map_or(0, |most| most + 2));
                let (new, swaps) =
                    ((old + 1 + source.uniform(palette - 1)) % palette, source.uniform(2) == 0);
                for spin in block {
                    if *spin == old {
                        *spin = new;
                    } else if *spin == new && swaps {
                        *spin = old;
                    }
                }
                pattern
            });
            let moves = moves.collect();
            self.weigh(moves)?;
        }
        Ok(())
    }
}

/// One period of `pattern`, with the spins named in order of appearance.
fn shortest(pattern: &[Spin]) -> Vec<Spin> {
    let repeats = |&period: &usize| {
        pattern.len().is_multiple_of(period) && pattern[period..] == pattern[..pattern.len() - period]
    };
    let mut names = Vec::new();
    let name = |spin: &Spin| {
        names.iter().position(|known| known == spin).unwrap_or_else(|| {
            names.push(*spin);
            names.len() - 1
        })
    };
    pattern[..(1..pattern.len()).find(repeats).unwrap_or(pattern.len())].iter().map(name).collect()
}

/// `spins` with the subtrees of every vertex in increasing order.
fn sorted(spins: &[Spin], d: usize) -> Vec<Spin> {
    if spins.len() == 1 {
        return spins.to_vec();
    }
    let mut subtrees: Vec<_> = spins.chunks(spins.len() / d).map(|subtree| sorted(subtree, d)).collect();
    subtrees.sort_unstable();
    subtrees.concat()
}

/// The ways to pin the d^`levels` positions under a vertex, one for each class under swapping subtrees and
/// renaming spins. None if there are over `most`, or too many to list.
fn patterns(d: usize, levels: usize, q: usize, most: usize) -> Option<Vec<Vec<Spin>>> {
    let length = d.checked_pow(levels as u32)?;
    let palette = q.min(length);
    let renamings = (1..=palette).fold(1usize, usize::saturating_mul);
    let room = (LISTED_SPINS / length).min(most.saturating_mul(renamings));
    let mut forms: Vec<_> = (0..palette).map(|spin| vec![spin]).collect();
    for _ in 0..levels {
        let multisets: f64 = (0..d).map(|i| (forms.len() + i) as f64 / (i + 1) as f64).product();
        if multisets > room as f64 + 0.5 {
            return None;
        }
        // Each multiset of d subtrees, in increasing order, with the number of its last.
        let mut grown = vec![(0, Vec::new())];
        for _ in 0..d {
            let forms = &forms;
            let longer = |(last, spins): (usize, Vec<Spin>)| {
                (last..forms.len()).map(move |next| (next, [&spins[..], &forms[next]].concat()))
            };
            grown = grown.into_iter().flat_map(longer).collect();
        }
        forms = grown.into_iter().map(|form| form.1).collect();
    }
    // A swap and a rotation generate all renamings.
    let generators: [&dyn Fn(&Spin) -> Spin; 2] =
        [&|&spin| if spin < 2 { 1 - spin } else { spin }, &|&spin| (spin + 1) % palette];
    let (mut left, mut classes) = (BTreeSet::from_iter(forms), Vec::new());
    while let Some(least) = left.pop_first() {
        let mut open = vec![least.clone()];
        while let Some(form) = open.pop() {
            let renamed = generators.map(|rename| sorted(&Vec::from_iter(form.iter().map(rename)), d));
            open.extend(renamed.into_iter().filter(|form| left.remove(form)));
        }
        classes.push(least);
    }
    (classes.len() <= most).then_some(classes)
}

#[cfg(test)]
mod tests;
