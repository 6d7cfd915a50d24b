//! SW on a tree, as sums of Kronecker products over the children of each vertex.
//!
//! Cut the symmetrised kernel S of a subtree into blocks (a, b), by its root's spin on the two sides of a
//! step. Leave out the factor 1/q for colouring the root's cluster, and let Loose(a, b) sum the edge sets in
//! which that cluster has no pin, and All(a) sum them all. Then block (a, b) is Loose(a, b)/q, plus
//! All(a) − Loose(a, a) if a = b. Each of these q² + q terms is a product over the children: the edge to a
//! child is either kept, which gives p times the child's own term, or not, which gives the child's S with a
//! factor √w for each side on which the edge agrees.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::sync::Arc;

use nalgebra::DMatrix;

use super::rotate::{
    BufferPool, ColumnVectors, Dense, Images, Rotation, kronecker, kronecker_in_parallel, matrix_of,
};
use crate::model::Spin;
use crate::parallel;

/// Subtrees of at most this many states are written out: up to here that beats the formula.
pub(super) const DENSE_STATES: usize = 96;
/// Siblings with at most this many states between them are written out as one matrix.
const MERGED_STATES: usize = 27;

/// q, and the edge from a vertex to its parent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Law {
    pub q: usize,
    /// −ln w.
    pub strength: f64,
    w: f64,
    p: f64,
}

impl Law {
    pub fn new(q: usize, strength: f64) -> Self {
        Self { q, strength, w: (-strength).exp(), p: -(-strength).exp_m1() }
    }
}

/// One of the Kronecker products that make up a vertex's kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Term {
    /// The vertex has these spins on the two sides, and its cluster has no pin.
    Loose(Spin, Spin),
    /// The vertex keeps this spin, as if it were pinned.
    All(Spin),
}

impl Term {
    /// The terms with spin `a` on the side of the image, All first.
    fn row(q: usize, a: Spin) -> impl Iterator<Item = Self> {
        std::iter::once(Self::All(a)).chain((0..q).map(move |b| Self::Loose(a, b)))
    }

    fn every(q: usize) -> impl Iterator<Item = Self> {
        (0..q).flat_map(move |a| Self::row(q, a))
    }

    /// The place in [`every`](Self::every).
    fn index(self, q: usize) -> usize {
        match self {
            Self::All(a) => a * (q + 1),
            Self::Loose(a, b) => a * (q + 1) + b + 1,
        }
    }

    fn block(self) -> [Spin; 2] {
        match self {
            Self::All(a) => [a, a],
            Self::Loose(a, b) => [a, b],
        }
    }
}

/// A space with a matrix for each [`Term`] of its parent.
#[derive(Clone, Debug)]
pub(super) struct Factor {
    states: usize,
    form: Arc<Form>,
}

#[derive(Debug)]
enum Form {
    Vertex(Vertex),
    Siblings(Vec<Factor>),
    Folded(Folded),
    Dense(usize, Vec<Dense>),
}

impl Factor {
    fn new(states: usize, form: Form) -> Self {
        Self { states, form: Arc::new(form) }
    }

    pub fn under(&self, term: Term) -> impl Rotation {
        (self, term)
    }

    pub fn matrix(&self, term: Term) -> DMatrix<f64> {
        matrix_of(&self.under(term))
    }

    fn dense_if_small(self, q: usize) -> Self {
        if self.states > DENSE_STATES {
            return self;
        }
        Self::new(
            self.states,
            Form::Dense(q, Term::every(q).map(|term| Dense::new(&self.matrix(term))).collect()),
        )
    }

    /// Writes out each run of small `factors` as one.
    fn merged(factors: impl Iterator<Item = Self>, q: usize) -> Vec<Self> {
        let states = |group: &[Self]| group.iter().map(|factor| factor.states).product::<usize>();
        let mut groups: Vec<Vec<Self>> = Vec::new();
        for factor in factors {
            match groups.last_mut() {
                Some(group) if states(group) * factor.states <= MERGED_STATES => group.push(factor),
                _ => groups.push(vec![factor]),
            }
        }
        let join = |group: Vec<Self>| match &group[..] {
            [only] => only.clone(),
            _ => Self::new(states(&group), Form::Siblings(group)).dense_if_small(q),
        };
        groups.into_iter().map(join).collect()
    }
}

impl Rotation for (&Factor, Term) {
    fn states(&self) -> usize {
        self.0.states
    }

    fn rotate(&self, x: ColumnVectors, y: Images, pool: &mut BufferPool) {
        let &(factor, term) = self;
        match &*factor.form {
            Form::Vertex(vertex) => vertex.rotate(term, x, y, pool),
            Form::Siblings(siblings) => kronecker(under(siblings, term), x, y, pool),
            Form::Folded(folded) => folded.rotate(term, x, y, pool),
            Form::Dense(q, matrices) => matrices[term.index(*q)].rotate(x, y),
        }
    }
}

fn under(factors: &[Factor], term: Term) -> impl Iterator<Item = (&Factor, Term)> + Clone {
    factors.iter().map(move |factor| (factor, term))
}

/// A subtree, with states numbered by the root's spin first and then by the state of each child in turn.
#[derive(Clone, Debug)]
pub(super) struct SubtreeKernel {
    pub factor: Factor,
    /// ln μ of each state, up to a constant.
    pub log_weights: Vec<f64>,
    law: Law,
}

impl SubtreeKernel {
    fn new(law: Law, form: Form, log_weights: Vec<f64>) -> Self {
        Self { factor: Factor::new(log_weights.len(), form).dense_if_small(law.q), log_weights, law }
    }

    /// A vertex whose bond to the pins of spin a has the strength `pins[a]`, above `children`.
    pub fn above(law: Law, pins: &[f64], children: &[&Self]) -> Self {
        Self::new(law, Form::Vertex(Vertex::new(law, pins, children)), log_weights(law, pins, children))
    }

    /// Multiply-adds for each entry of a vector, given those of the children; passes count as a few.
    pub fn work(q: f64, states: f64, children: f64) -> f64 {
        if states <= DENSE_STATES as f64 { states + 16.0 } else { (q + 1.0) * (children + 1.0) }
    }
}

/// The formula at one vertex.
#[derive(Debug)]
pub(super) struct Vertex {
    law: Law,
    /// For each spin, √w for each pin that has it.
    damping: Vec<f64>,
    children: Vec<Factor>,
}

impl Vertex {
    /// A vertex whose bond to the pins of spin a has the strength `pins[a]`, above `children`.
    pub fn new(law: Law, pins: &[f64], children: &[&SubtreeKernel]) -> Self {
        let children = Factor::merged(children.iter().map(|child| child.factor.clone()), law.q);
        Self { law, damping: pins.iter().map(|strength| (-0.5 * strength).exp()).collect(), children }
    }

    pub fn states(&self) -> usize {
        self.law.q * self.children.iter().map(|child| child.states).product::<usize>()
    }

    /// The kernel of the whole tree with this vertex as its root.
    ///
    /// Cores share a row of terms only when they run out of rows: a rotation sends every entry to a new
    /// place, and that is slow between the caches of two cores.
    pub fn into_kernel(self) -> impl FnMut(&[f64], &mut [f64]) {
        let n = self.states() / self.law.q;
        let mut pools: Vec<_> = (0..self.law.q).map(|_| BufferPool::default()).collect();
        move |x, y| {
            parallel::for_each_mut(
                &mut Vec::from_iter(y.chunks_mut(n).zip(&mut pools)),
                1,
                |a, (y, pool)| {
                    self.each_term(None, a, Images::new(y, 0), |term, b, y| {
                        let factors: Vec<_> = under(&self.children, term).collect();
                        kronecker_in_parallel(&factors, &x[b * n..][..n], y, pool);
                    });
                },
            );
        }
    }

    /// The weight of `term` in S, or in this subtree's factor of a term of its parent.
    pub fn weight(&self, term: Term, parent: Option<Term>) -> f64 {
        let (Law { q, w, p, .. }, [a, b]) = (self.law, term.block());
        let (pins, share) = match term {
            Term::All(_) => (1.0, 1.0),
            Term::Loose(..) => (self.damping[a] * self.damping[b], 1.0 / q as f64 - f64::from(a == b)),
        };
        let agreeing = parent.map(Term::block).map_or(0, |[c, d]| usize::from(a == c) + usize::from(b == d));
        pins * (share * [1.0, w.sqrt(), w][agreeing] + p * f64::from(parent == Some(term)))
    }

    /// Hands each term of row `a` to `product`, with the block that it reads and the place for its image.
    fn each_term(
        &self,
        parent: Option<Term>,
        a: Spin,
        mut y: Images,
        mut product: impl FnMut(Term, Spin, Images),
    ) {
        for term in Term::row(self.law.q, a) {
            let (weight, add) = (y.weight * self.weight(term, parent), y.add || term != Term::All(a));
            product(term, term.block()[1], Images { weight, add, ..y.from(0, 0) });
        }
    }

    pub fn rotate(&self, parent: Term, x: ColumnVectors, mut y: Images, pool: &mut BufferPool) {
        let n = self.states() / self.law.q;
        for a in 0..self.law.q {
            self.each_term(Some(parent), a, y.from(0, a * n), |term, b, y| {
                kronecker(under(&self.children, term), x.below(b * n), y, pool);
            });
        }
    }
}

/// ln μ, up to a constant, of each state of a vertex with these `pins` and `children`.
pub(super) fn log_weights(law: Law, pins: &[f64], children: &[&SubtreeKernel]) -> Vec<f64> {
    let block = |(spin, &pins): (Spin, &f64)| {
        children.iter().fold(vec![pins], |earlier, child| {
            let (mut own, n) = (child.log_weights.clone(), child.factor.states / law.q);
            own[spin * n..][..n].iter_mut().for_each(|log| *log += child.law.strength);
            let mut sums = Vec::with_capacity(earlier.len() * own.len());
            earlier.iter().for_each(|a| sums.extend(own.iter().map(|b| a + b)));
            sums
        })
    };
    pins.iter().enumerate().map(block).collect::<Vec<_>>().concat()
}

/// A vertex above two copies of a sector, on the vectors that their swap multiplies by `sign`.
#[derive(Debug)]
pub(super) struct Folded {
    vertex: Vertex,
    /// For each basis vector, one of its states and the inverse of its entry there.
    orbits: Vec<(usize, f64)>,
    /// For each state, the basis vector that it lies in, and its entry there.
    places: Vec<(usize, f64)>,
}

impl Folded {
    pub fn subtree(law: Law, child: &SubtreeKernel, sign: f64) -> SubtreeKernel {
        let none = vec![0.0; law.q];
        let (vertex, logs) = (Vertex::new(law, &none, &[child; 2]), log_weights(law, &none, &[child; 2]));
        let n = child.log_weights.len();
        let orbit = |a: usize, (i, j)| [(a * n + i) * n + j, (a * n + j) * n + i];
        let orbits: Vec<_> = (0..law.q)
            .flat_map(|a| pairs(n).filter(|(i, j)| i != j || sign > 0.0).map(move |pair| orbit(a, pair)))
            .collect();
        let mut places = vec![(0, 0.0); logs.len()];
        for (k, &[state, mirror]) in orbits.iter().enumerate() {
            let entry = if state == mirror { 1.0 } else { FRAC_1_SQRT_2 };
            (places[mirror], places[state]) = ((k, sign * entry), (k, entry));
        }
        let log_weights =
            orbits.iter().map(|&[state, mirror]| logs[state] + LN_2 * f64::from(state != mirror));
        let log_weights = log_weights.collect();
        let orbits = orbits.iter().map(|&[state, _]| (state, places[state].1.recip())).collect();
        SubtreeKernel::new(law, Form::Folded(Self { vertex, orbits, places }), log_weights)
    }

    fn rotate(&self, term: Term, x: ColumnVectors, mut y: Images, pool: &mut BufferPool) {
        let n = self.places.len();
        pool.lend(2 * n * x.count, |buffer, pool| {
            let (unfolded, images) = buffer.split_at_mut(n * x.count);
            for (row, &(k, entry)) in unfolded.chunks_exact_mut(x.count).zip(&self.places) {
                row.iter_mut().zip(x.below(k).entries).for_each(|(unfolded, x)| *unfolded = entry * x);
            }
            self.vertex.rotate(term, ColumnVectors::new(unfolded, x.count), Images::new(images, n), pool);
            // An image has the symmetry already, so one state of each orbit tells it.
            for (c, image) in images.chunks_exact(n).enumerate() {
                y.put(c, self.orbits.len(), |k| image[self.orbits[k].0] * self.orbits[k].1);
            }
        });
    }
}

/// The pairs i ≤ j below `n`.
pub(super) fn pairs(n: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..n).flat_map(move |i| (i..n).map(move |j| (i, j)))
}
