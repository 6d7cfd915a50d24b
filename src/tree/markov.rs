//! Laws on a tree's spins that are Markov chains from the root down: μ, and its exponential tilts.
//!
//! Their relative entropies are sums over vertices of terms that are never negative, so doubles keep an entropy
//! of order 1 on a tree of 2^80 vertices. Rounding in the messages only moves the tilt a little.

use super::{Class, Classes};
use crate::Result;
use crate::error::ensure;
use crate::model::Spin;
use crate::numeric::entropy;

/// The most leaves, as a power of 2, at which an entropy of order 1 keeps three digits.
const LOG2_LEAVES: f64 = 80.0;
/// Terms of one local entropy: a few milliseconds.
const WORK: f64 = 2e5;

/// ln f, up to a constant: for each depth, the coefficients of the count of spin 0 and of the agreeing edges.
/// An edge has the depth of its upper end.
pub(crate) type Tilt = [[f64; 2]];

/// A law under which each spin depends on those above it only through the parent's.
#[derive(Clone, Debug)]
pub(crate) struct Markov<'a> {
    pub(super) classes: &'a Classes,
    /// For each class and parent's spin, the law of the vertex's spin.
    pub(super) laws: Vec<f64>,
    /// For each class and spin, the mean number of its vertices whose parent has that spin. The root's counts as 0.
    pub(super) arrivals: Vec<f64>,
}

/// The relative entropy of `law` against `base`.
fn relative(law: &[f64], base: &[f64]) -> f64 {
    entropy(base, &Vec::from_iter(law.iter().zip(base).map(|(own, base)| own / base)))
}

/// Scales `weights` to a law, and returns their total.
pub(super) fn normalise(weights: &mut [f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    if total != 0.0 {
        weights.iter_mut().for_each(|weight| *weight /= total);
    }
    total
}

fn children(class: Class) -> usize {
    class.children().map(|child| child.1).sum()
}

/// Every class, the root first.
pub(super) fn downward(classes: &Classes) -> impl Iterator<Item = Class<'_>> {
    (0..=classes.height())
        .flat_map(move |depth| (0..classes.width(depth)).map(move |i| classes.class(depth, i)))
}

impl<'a> Markov<'a> {
    /// μ, to take entropies against. Refuses a tree on which they would be rounding, or slow to find.
    pub fn gibbs(classes: &'a Classes) -> Result<Self> {
        let branching = classes.iter().map(children).max().unwrap_or(0).max(1);
        ensure!(
            classes.log2_widths()[classes.height()] <= LOG2_LEAVES
                && (classes.q() as f64).powi(branching as i32 + 2) * classes.len() as f64 <= WORK,
            TooLarge,
            "entropies of tilts take at most 2^{LOG2_LEAVES} leaves, and q^(d + 2) times the distinct subtrees up to {WORK}"
        );
        Self::untilted(classes)
    }

    /// μ. Refuses a tree too cold for doubles.
    fn untilted(classes: &'a Classes) -> Result<Self> {
        let degree = classes.iter().map(|class| children(class) + class.pin_count() + 1).max().unwrap_or(1);
        ensure!(
            classes.coupling().beta() * degree as f64 <= 40.0
                && classes.len() * classes.q().pow(2) <= 1 << 22,
            TooLarge,
            "this recursion takes β(d + 1) up to 40, and q² times the distinct subtrees up to 2^22"
        );
        Ok(Self::new(classes, &vec![[0.0; 2]; classes.height() + 1]))
    }

    /// An entropy above which rounding moves a ratio of two by under 1e-3, and under which ratios are already
    /// those of variances.
    pub fn least_entropy(&self) -> f64 {
        (1e-26 * self.arrivals.iter().sum::<f64>()).max(1e-3)
    }

    /// The law f·μ/E f, on this one's tree.
    pub fn tilted(&self, tilt: &Tilt) -> Self {
        Self::new(self.classes, tilt)
    }

    fn new(classes: &'a Classes, tilt: &Tilt) -> Self {
        let (q, w) = (classes.q(), classes.coupling().w::<f64>());
        // What each subtree weighs for each spin of its parent.
        let (mut seen, mut laws) = (vec![0f64; classes.len() * q], vec![0.0; classes.len() * q * q]);
        let mut own = vec![0.0; q];
        for class in classes.iter() {
            let (id, [field, bond]) = (classes.id(class.depth, class.index), tilt[class.depth].map(f64::exp));
            for (spin, own) in own.iter_mut().enumerate() {
                let below = |(child, count): (usize, usize)| {
                    seen[classes.id(class.depth + 1, child) * q + spin].powi(count as i32)
                };
                *own = (bond / w).powi(class.pins_at(spin) as i32)
                    * class.children().map(below).product::<f64>();
            }
            own[0] *= field;
            normalise(&mut own);
            let agree = class.depth.checked_sub(1).map_or(w, |depth| tilt[depth][1].exp());
            for parent in 0..q {
                // Equal entries are treated alike to the last bit, or a cold free tree would grow an order.
                let total = agree * own[parent] + w * (1.0 - own[parent]);
                seen[id * q + parent] = total;
                let law = &mut laws[(id * q + parent) * q..][..q];
                (0..q).for_each(|spin| law[spin] = own[spin] * if spin == parent { agree } else { w });
                normalise(law);
            }
        }
        let mut arrivals = vec![0.0; classes.len() * q];
        arrivals[classes.id(0, 0) * q] = 1.0;
        let mut markov = Self { classes, laws, arrivals };
        for class in downward(classes) {
            for spin in 0..q {
                let count: f64 = markov.by_parent(class).map(|(arrivals, law)| arrivals * law[spin]).sum();
                for (child, copies) in class.children() {
                    markov.arrivals[classes.id(class.depth + 1, child) * q + spin] += count * copies as f64;
                }
            }
        }
        markov
    }

    /// The law of the spin of a vertex of the class at `depth` and `index`, given its parent's.
    pub(super) fn law(&self, depth: usize, index: usize, parent: Spin) -> &[f64] {
        let q = self.classes.q();
        &self.laws[(self.classes.id(depth, index) * q + parent) * q..][..q]
    }

    /// For each spin of the parent, how many vertices of `class` have it on average, and their law.
    pub(super) fn by_parent(&self, class: Class) -> impl Iterator<Item = (f64, &[f64])> {
        let (q, id) = (self.classes.q(), self.classes.id(class.depth, class.index));
        self.arrivals[id * q..][..q].iter().copied().zip(self.laws[id * q * q..].chunks(q))
    }

    /// The relative entropy against `gibbs`: Ent f, for this law's density f.
    pub fn entropy(&self, gibbs: &Self) -> f64 {
        let q = self.classes.q();
        let rows = self.laws.chunks(q).zip(gibbs.laws.chunks(q)).zip(&self.arrivals);
        let rows = rows.filter(|row| *row.1 != 0.0);
        rows.map(|((law, base), arrivals)| arrivals * relative(law, base)).sum()
    }

    /// Σ E Ent_u f over the vertices u, each given all other spins. Given one parity of levels the other's spins
    /// are independent under both laws, so this is also E Ent_even f + E Ent_odd f.
    pub fn local_entropy(&self, gibbs: &Self) -> f64 {
        let q = self.classes.q();
        let (mut own, mut base, mut total) = (vec![0.0; q], vec![0.0; q], 0.0);
        let mut children = Vec::new();
        for class in self.classes.iter() {
            children.clear();
            children.extend(class.children().flat_map(|(child, count)| std::iter::repeat_n(child, count)));
            for ((arrivals, law), (_, base_law)) in self.by_parent(class).zip(gibbs.by_parent(class)) {
                for mut spins in 0..q.pow(children.len() as u32) {
                    own.copy_from_slice(law);
                    base.copy_from_slice(base_law);
                    for &child in &children {
                        let below = spins % q;
                        spins /= q;
                        for spin in 0..q {
                            own[spin] *= self.law(class.depth + 1, child, spin)[below];
                            base[spin] *= gibbs.law(class.depth + 1, child, spin)[below];
                        }
                    }
                    normalise(&mut base);
                    total += arrivals * normalise(&mut own) * relative(&own, &base);
                }
            }
        }
        total
    }
}
