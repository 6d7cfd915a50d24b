//! The scores of a block of rows, vertex by vertex.
//!
//! A score is a function of a spin, less its conditional mean. It is formed as Σ chance · (value at the spin that is
//! there − value at another), so that where a spin is all but certain its tiny score keeps its digits.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::fit::{Kept, Sieve};
use super::lanes::{LANES, Lanes, lanes};
use super::plan::{Direction, Probe, Scheme, Watch};

/// What is summed over the vertices of a row. The scores of the plan's directions follow, each with its variance.
pub(super) mod column {
    /// Minus the energy, in the plan's unit and up to a constant.
    pub const GAIN: usize = 0;
    /// The vertices with spin 0.
    pub const SPIN0: usize = 1;
    /// Σ (1 − the conditional chance of the spin that is there).
    pub const SURPRISE: usize = 2;
    /// For the probes of vertices, and then for those of pairs: their variance, and how many changed since the last row.
    pub const MOTION: [[usize; 2]; 2] = [[3, 4], [5, 6]];

    /// The score in a direction, and its variance.
    pub const fn score(direction: usize) -> [usize; 2] {
        [7 + 2 * direction, 8 + 2 * direction]
    }
}

/// What is summed over the rows for a probe: its score, the variance of that, and how often its event came or went.
pub(super) const PROBE_COLUMNS: usize = 3;

/// The spins of a vertex in the row before a block, and then in the rows of the block.
pub(super) type History = [u8; LANES + 1];

#[inline(always)]
fn now(history: &History) -> &[u8; LANES] {
    history.last_chunk().expect("a history is longer than a block")
}

#[inline(always)]
fn before(history: &History) -> &[u8; LANES] {
    history.first_chunk().expect("a history is longer than a block")
}

/// The scoring of some vertices in one block. Lanes past `rows` repeat the last row.
pub(super) struct Scoring<'a> {
    plan: &'a Scheme,
    histories: &'a [History],
    vertices: Range<usize>,
    /// The rows of the whole file that the block holds.
    rows: Range<usize>,
    sieve: Sieve,
    /// By [`column`].
    pub of_rows: Vec<Lanes>,
    /// For each of the plan's watches at these vertices.
    pub of_watches: Vec<[f32; PROBE_COLUMNS]>,
    pub kept: Vec<Kept>,
}

/// For each spin that a vertex could have.
struct Choices {
    /// What its edges would gain.
    bonds: Vec<Lanes>,
    /// What its edges and its field would.
    gains: Vec<Lanes>,
    chances: Vec<Lanes>,
}

impl WithSimd for Scoring<'_> {
    type Output = Self;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) -> Self {
        // Loops over two spins unroll.
        if self.plan.q == 2 {
            self.score(2)
        } else {
            self.score(self.plan.q)
        }
        self
    }
}

/// The value of `$of` at the spin that is there.
macro_rules! own {
    ($q:expr, $spins:expr, |$a:ident| $of:expr) => {{
        let $a = 0;
        let mut own = $of;
        for $a in 1..$q {
            own = Lanes::if_equal($spins, &[$a as u8; LANES], $of, own);
        }
        own
    }};
}

/// The score of the function `$of` of a spin, and its conditional variance.
macro_rules! score {
    ($q:expr, $spins:expr, $chances:expr, |$a:ident| $of:expr) => {{
        let (own, mut mean, mut square) = (own!($q, $spins, |$a| $of), Lanes::ZERO, Lanes::ZERO);
        for $a in 0..$q {
            let step = own - $of;
            mean += $chances[$a] * step;
            square += $chances[$a] * step * step;
        }
        [mean, (square - mean * mean).max(Lanes::ZERO)]
    }};
}

/// The score of the event that the spin is `target`, and its conditional variance.
#[inline(always)]
fn event(spins: &[u8; LANES], target: &[u8; LANES], chance: Lanes, miss: Lanes) -> [Lanes; 2] {
    let score = Lanes::if_equal(spins, target, miss, Lanes::ZERO - chance);
    [score, score.abs() * (Lanes::ONE - score.abs()).abs()]
}

/// Moves what was `seen` to its sums over the lanes. Inlined, this would keep the loops before it from being vectorised.
#[inline(never)]
fn settle(seen: &mut Vec<[Lanes; PROBE_COLUMNS]>, sums: &mut Vec<[f32; PROBE_COLUMNS]>) {
    sums.extend(seen.iter().map(|columns| columns.each_ref().map(Lanes::total)));
    seen.clear();
}

impl<'a> Scoring<'a> {
    pub fn new(
        plan: &'a Scheme,
        histories: &'a [History],
        vertices: Range<usize>,
        rows: Range<usize>,
        sieve: Sieve,
    ) -> Self {
        let of_rows = vec![Lanes::ZERO; column::score(plan.directions.len())[0]];
        Self { plan, histories, vertices, rows, sieve, of_rows, of_watches: Vec::new(), kept: Vec::new() }
    }

    pub fn run(self) -> Self {
        Arch::new().dispatch(self)
    }

    #[inline(always)]
    fn score(&mut self, q: usize) {
        let (plan, zeros) = (self.plan, vec![Lanes::ZERO; q]);
        let mut choices = Choices { bonds: zeros.clone(), gains: zeros.clone(), chances: zeros };
        let live = lanes!(|t| f32::from(t < self.rows.len()));
        let first = plan.watches.partition_point(|watch| watch.vertex() < self.vertices.start);
        let mut watches = plan.watches[first..].iter().peekable();
        let mut seen = Vec::with_capacity(16);
        let mut rank = plan.graph.free().partition_point(|&u| u < self.vertices.start);
        for u in self.vertices.clone() {
            let spins = now(&self.histories[u]);
            self.weigh(q, u, &mut choices);
            let (bonds, gains, chances) = (&choices.bonds[..q], &choices.gains[..q], &choices.chances[..q]);
            // Each edge is met from both ends.
            self.of_rows[column::GAIN] += own!(q, spins, |a| gains[a] - bonds[a] * Lanes::all(0.5));
            self.of_rows[column::SPIN0] += Lanes::if_equal(spins, &[0; LANES], Lanes::ONE, Lanes::ZERO);
            if plan.graph.pin(u).is_some() {
                continue;
            }
            let mut miss = Lanes::ZERO;
            for (a, &chance) in chances.iter().enumerate() {
                miss += Lanes::if_equal(spins, &[a as u8; LANES], Lanes::ZERO, chance);
            }
            self.of_rows[column::SURPRISE] += miss;
            let weight = Lanes::all(plan.weights[u]);
            for (index, &direction) in plan.directions.iter().enumerate() {
                let [score, variance] = match direction {
                    Direction::Beta => score!(q, spins, chances, |a| weight * gains[a]),
                    Direction::Couplings => score!(q, spins, chances, |a| weight * bonds[a]),
                    Direction::Fields => {
                        score!(q, spins, chances, |a| weight * Lanes::all(plan.fields(u)[a]))
                    }
                    Direction::Chance => score!(q, spins, chances, |a| chances[a]),
                    Direction::Spin(a) => event(spins, &[a; LANES], chances[usize::from(a)], miss),
                };
                self.of_rows[column::score(index)[0]] += score;
                self.of_rows[column::score(index)[1]] += variance;
            }
            while let Some(watch) = watches.next_if(|watch| watch.vertex() == u) {
                let [score, variance, changed] = self.watch(watch, chances, miss);
                seen.push([score * live, variance * live, changed]);
                if seen.len() == seen.capacity() {
                    settle(&mut seen, &mut self.of_watches);
                }
            }
            let number = self.rows.start / LANES * plan.graph.free().len() + rank;
            self.kept.extend(self.sieve.pass(number, &self.rows, plan.weights[u], spins, gains));
            rank += 1;
        }
        settle(&mut seen, &mut self.of_watches);
    }

    /// Finds the conditional law of the spin at `u`.
    #[inline(always)]
    fn weigh(&self, q: usize, u: usize, choices: &mut Choices) {
        let (bonds, gains, chances) =
            (&mut choices.bonds[..q], &mut choices.gains[..q], &mut choices.chances[..q]);
        let mut best = Lanes::all(f32::MIN);
        for a in 0..q {
            let mut sum = Lanes::ZERO;
            for (v, edge) in self.plan.graph.incident(u) {
                let gain = Lanes::all(self.plan.edge_gains[edge]);
                sum += Lanes::if_equal(now(&self.histories[v]), &[a as u8; LANES], gain, Lanes::ZERO);
            }
            (bonds[a], gains[a]) = (sum, sum + Lanes::all(self.plan.fields(u)[a]));
            best = best.max(gains[a]);
        }
        let (beta, mut sum) = (Lanes::all(self.plan.beta() as f32), Lanes::ZERO);
        for a in 0..q {
            chances[a] = (beta * (gains[a] - best)).exp();
            sum += chances[a];
        }
        let scale = Lanes::ONE / sum;
        for chance in chances {
            *chance = *chance * scale;
        }
    }

    #[inline(always)]
    fn watch(&mut self, watch: &Watch, chances: &[Lanes], miss: Lanes) -> [Lanes; PROBE_COLUMNS] {
        let own = &self.histories[watch.vertex()];
        let (other, kind) = match watch.probe {
            Probe::Vertex(_, spin) => (&[spin; LANES + 1], 0),
            Probe::Pair(_, v) => (&self.histories[v as usize], 1),
        };
        // Of two spins, the one that is not there has the chance `miss`.
        let chance = if chances.len() == 2 { miss } else { own!(chances.len(), now(other), |a| chances[a]) };
        let [score, variance] = event(now(own), now(other), chance, miss);
        let holds = Lanes::if_equal(now(own), now(other), Lanes::ONE, Lanes::ZERO);
        let changed = Lanes::if_equal(before(own), before(other), Lanes::ONE - holds, holds);
        self.of_rows[column::MOTION[kind][0]] += variance;
        self.of_rows[column::MOTION[kind][1]] += changed;
        [score, variance, changed]
    }
}
