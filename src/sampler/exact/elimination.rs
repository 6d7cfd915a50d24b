//! Variable elimination: a sum over all states, taken one vertex at a time.
//!
//! Summing over the spin of a vertex leaves a table over the vertices that it depends on, its scope. The cost is q to
//! the power of the widest scope, whatever the couplings and fields are (Dechter's bucket elimination).

use super::order::{Order, places};
use crate::error::ensure;
use crate::model::{Model, Potts, Spin};
use crate::numeric::{Weight, Wide, sum};
use crate::random::Source;
use crate::{Error, Result, limits, parallel, progress};

/// Entries of a table that one thread takes at a time.
const CHUNK: usize = 1 << 12;
/// Bytes for each vertex and edge, beside the tables: the graph, and the orders that are compared.
const ITEM_BYTES: usize = 150;

/// What is summed: the weight of a set of states, with whatever else is to be known of them.
pub(crate) trait Semiring: Clone + Send + Sync {
    /// Of the pairs of a state from this set and one from `other`, which is on other vertices and edges.
    fn times(&self, other: &Self) -> Self;

    /// Of the union of disjoint `sets`.
    fn union(sets: &[Self]) -> Self;
}

impl<W: Weight> Semiring for W {
    #[inline]
    fn times(&self, other: &Self) -> Self {
        self.clone() * other
    }

    #[inline]
    fn union(sets: &[Self]) -> Self {
        sum(sets.iter().cloned())
    }
}

/// The factors of a state's weight.
pub(crate) trait Factors<S> {
    /// Of vertex `u` at each spin.
    fn vertex(&self, u: usize) -> impl Fn(Spin) -> S;

    /// Of `edge` when its ends have these spins.
    fn edge(&self, edge: usize, spins: [Spin; 2]) -> S;
}

impl<W: Weight> Factors<W> for Potts {
    fn vertex(&self, u: usize) -> impl Fn(Spin) -> W {
        move |spin| self.field(u, spin)
    }

    fn edge(&self, edge: usize, [a, b]: [Spin; 2]) -> W {
        if self.is_satisfied(edge, a, b) { W::one() } else { self.w(edge) }
    }
}

/// A value for each way to give spins to the buckets of `scope`. The first is the least significant digit in base q.
struct Potential<S> {
    scope: Vec<u32>,
    values: Vec<S>,
}

/// The product of the tables in a bucket. Each has the bucket's own spin as its first digit.
struct BucketProduct<'a, S> {
    q: usize,
    scope: &'a [u32],
    tables: &'a [Potential<S>],
}

impl<S: Semiring> BucketProduct<'_, S> {
    fn rows(&self) -> usize {
        self.q.pow(self.scope.len() as u32)
    }

    /// Calls `visit` with the q terms of each of `count` rows from `first` on. A row gives spins to the scope.
    fn for_rows(&self, first: usize, count: usize, mut visit: impl FnMut(&[S])) {
        let (q, tables) = (self.q, self.tables);
        let stride = |table: &Potential<S>, place| {
            table.scope.iter().position(|own| own == place).map_or(0, |digit| q.pow(digit as u32))
        };
        let strides: Vec<_> = self
            .scope
            .iter()
            .flat_map(|place| tables.iter().map(move |table| stride(table, place)))
            .collect();
        let strides = || strides.chunks(tables.len());
        let mut digits: Vec<_> = (0..self.scope.len()).map(|digit| first / q.pow(digit as u32) % q).collect();
        let mut offsets: Vec<usize> = (0..tables.len())
            .map(|i| strides().zip(&digits).map(|(strides, digit)| strides[i] * digit).sum())
            .collect();
        let mut terms = tables[0].values[..q].to_vec();
        for _ in 0..count {
            terms.clone_from_slice(&tables[0].values[offsets[0]..][..q]);
            for (table, &offset) in tables.iter().zip(&offsets).skip(1) {
                terms
                    .iter_mut()
                    .zip(&table.values[offset..])
                    .for_each(|(term, value)| *term = term.times(value));
            }
            visit(&terms);
            // An odometer: a digit that wraps round carries into the next.
            for (digit, strides) in digits.iter_mut().zip(strides()) {
                *digit += 1;
                offsets.iter_mut().zip(strides).for_each(|(offset, stride)| *offset += stride);
                if *digit < q {
                    break;
                }
                *digit = 0;
                offsets.iter_mut().zip(strides).for_each(|(offset, stride)| *offset -= q * stride);
            }
        }
    }

    /// The sum of each row.
    fn sums(&self) -> Vec<S> {
        let mut sums = vec![self.tables[0].values[0].clone(); self.rows()];
        parallel::for_each_chunk(&mut sums, CHUNK, |first, sums| {
            let (count, mut sums) = (sums.len(), sums.iter_mut());
            self.for_rows(first, count, |terms| {
                sums.next().into_iter().for_each(|sum| *sum = S::union(terms))
            });
        });
        sums
    }
}

/// A model, with an order in which its width is within the limits.
#[derive(Clone, Debug)]
pub(crate) struct Elimination {
    potts: Potts,
    order: Order,
}

impl Elimination {
    /// Finds the order. It does no arithmetic, so a model that is too wide is refused at once.
    pub fn new(model: &Model) -> Result<Self> {
        let q = model.spins()?;
        let widest = limits::ELIMINATION_TABLE.ilog(q) as usize;
        let too_wide = || {
            Error::TooLarge(format!(
                "variable elimination takes a width of at most {widest} at q = {q}, and found no such order for this graph"
            ))
        };
        // A lattice holds the grid on its two longest sides, whose treewidth is the shorter of them.
        let long_sides = |sides: &[usize]| sides.iter().filter(|&&side| side > widest).count();
        if model.lattice().is_some_and(|lattice| long_sides(lattice.sides()) > 1) {
            return Err(too_wide());
        }
        model.check_room("variable elimination", ITEM_BYTES)?;
        let potts = model.potts()?;
        let order = Order::find(potts.graph(), model.lattice(), q, widest).ok_or_else(too_wide)?;
        let found = Self { potts, order };
        found.check_terms(limits::ELIMINATION_TERMS)?;
        Ok(found)
    }

    fn check_terms(&self, limit: usize) -> Result<()> {
        ensure!(
            self.terms() <= limit as f64,
            TooLarge,
            "variable elimination takes at most {limit} terms here, and this graph needs {:.1e} at width {}",
            self.terms(),
            self.width()
        );
        Ok(())
    }

    pub fn potts(&self) -> &Potts {
        &self.potts
    }

    /// The size of the widest scope.
    pub fn width(&self) -> usize {
        self.order.buckets.iter().map(|bucket| bucket.scope.len()).max().unwrap_or(0)
    }

    /// The terms of all the sums together.
    pub fn terms(&self) -> f64 {
        self.order.terms
    }

    /// The most entries that the tables hold at one time.
    fn peak(&self) -> usize {
        let (mut waiting, mut held, mut peak) = (vec![0; self.order.buckets.len()], 0, 0);
        for (place, bucket) in self.order.buckets.iter().enumerate() {
            let rows = self.potts.q().pow(bucket.scope.len() as u32);
            let degree = self.potts.graph().neighbours(bucket.vertex).len().min(bucket.scope.len());
            peak = peak.max(held + rows + 2 * self.potts.q().pow(degree as u32 + 1));
            held = held + rows - waiting[place];
            waiting[bucket.scope.first().map_or(place, |&next| next as usize)] += rows;
        }
        peak
    }

    /// For each spin of the first free vertex, the sum of the product of `factors` over the states that have it.
    pub fn sums<S: Semiring>(&self, factors: &impl Factors<S>) -> Result<Vec<S>> {
        self.eliminate(factors, |_| {})
    }

    /// Likewise, and shows each bucket's product to `visit`.
    fn eliminate<S: Semiring>(
        &self,
        factors: &impl Factors<S>,
        mut visit: impl FnMut(&BucketProduct<S>),
    ) -> Result<Vec<S>> {
        ensure!(
            self.peak().saturating_mul(size_of::<S>())
                <= limits::MEMORY - ITEM_BYTES / 2 * self.order.buckets.len(),
            TooLarge,
            "variable elimination at width {} needs over {} GiB",
            self.width(),
            limits::MEMORY >> 30
        );
        let (graph, buckets) = (self.potts.graph(), &self.order.buckets);
        let places = places(graph, buckets.iter().map(|bucket| bucket.vertex));
        let mut waiting: Vec<Vec<Potential<S>>> = buckets.iter().map(|_| Vec::new()).collect();
        let (mut constant, mut last) = (self.constant(factors), Vec::new());
        for (place, bucket) in buckets.iter().enumerate() {
            let mut tables = std::mem::take(&mut waiting[place]);
            tables.push(self.own_table(factors, place, &places));
            let product = BucketProduct { q: self.potts.q(), scope: &bucket.scope, tables: &tables };
            progress::checkpoint();
            if product.rows() > CHUNK || place % 1024 == 1023 {
                progress::report(|| format!("eliminating vertex {} of {}", place + 1, buckets.len()));
            }
            visit(&product);
            match bucket.scope.first() {
                Some(&next) => waiting[next as usize]
                    .push(Potential { scope: bucket.scope.clone(), values: product.sums() }),
                None if place + 1 == buckets.len() => product.for_rows(0, 1, |terms| last = terms.to_vec()),
                // The last vertex of another component.
                None => constant = constant.into_iter().chain(product.sums()).reduce(|a, b| a.times(&b)),
            }
        }
        Ok(last
            .into_iter()
            .map(|sum| constant.iter().fold(sum, |sum, constant| sum.times(constant)))
            .collect())
    }

    /// The product of the factors that no free spin changes: pins, the edges between them, and loops.
    fn constant<S: Semiring>(&self, factors: &impl Factors<S>) -> Option<S> {
        let graph = self.potts.graph();
        let edges = graph.edges().iter().enumerate().filter_map(|(edge, &[a, b])| {
            Some(factors.edge(edge, if a == b { [0; 2] } else { [graph.pin(a)?, graph.pin(b)?] }))
        });
        graph.pinned().map(|(u, spin)| factors.vertex(u)(spin)).chain(edges).reduce(|a, b| a.times(&b))
    }

    /// The product of the factors of the vertex at `place`, and of its edges to pins and to later vertices.
    fn own_table<S: Semiring>(
        &self,
        factors: &impl Factors<S>,
        place: usize,
        places: &[Option<u32>],
    ) -> Potential<S> {
        let (graph, q, u) = (self.potts.graph(), self.potts.q(), self.order.buckets[place].vertex);
        let mut table =
            Potential { scope: vec![place as u32], values: (0..q).map(factors.vertex(u)).collect() };
        // Pins sort first, and parallel edges together.
        let mut edges: Vec<_> = graph.incident(u).map(|(v, edge)| (places[v], v, edge)).collect();
        edges.retain(|edge| edge.0.is_none_or(|other| other as usize > place));
        edges.sort_unstable();
        for (other, v, edge) in edges {
            if let Some(other) = other.filter(|other| table.scope.last() != Some(other)) {
                let len = table.values.len();
                (1..q).for_each(|_| table.values.extend_from_within(..len));
                table.scope.push(other);
            }
            let [agree, differ] = [[0, 0], [0, 1]].map(|spins| factors.edge(edge, spins));
            let rows_a_spin = (table.values.len() / q / q).max(1);
            for (row, values) in table.values.chunks_mut(q).enumerate() {
                let theirs = graph.pin(v).unwrap_or(row / rows_a_spin);
                for (spin, value) in values.iter_mut().enumerate() {
                    *value = value.times(if spin == theirs { &agree } else { &differ });
                }
            }
        }
        table
    }
}

/// Draws each vertex given its scope, against the order of elimination.
#[derive(Clone, Debug)]
pub(super) struct Conditionals<W = f64> {
    elimination: Elimination,
    /// For each bucket in turn and each of its rows, the law of its spin.
    laws: Vec<W>,
}

impl Conditionals {
    /// An elimination whose tables are small enough to keep.
    pub fn plan(model: &Model) -> Result<Elimination> {
        let plan = Elimination::new(model)?;
        plan.check_terms(limits::SAMPLING_TERMS)?;
        Ok(plan)
    }

    /// Computes in [`Wide`], so that no cold weight underflows before it is a probability.
    pub fn new(elimination: Elimination) -> Result<Self> {
        Self::rounded_by(elimination, Wide::to_f64)
    }
}

impl<W: Weight> Conditionals<W> {
    pub(super) fn rounded_by<V: Weight>(elimination: Elimination, round: impl Fn(V) -> W) -> Result<Self> {
        let mut laws = Vec::with_capacity(elimination.terms() as usize);
        elimination.eliminate::<V>(&elimination.potts, |product| {
            product.for_rows(0, product.rows(), |terms| {
                let total = V::union(terms);
                laws.extend(terms.iter().map(|term| round(term.clone() / &total)));
            });
        })?;
        Ok(Self { elimination, laws })
    }

    pub fn draw<S: Source<Weight = W>>(&self, source: &mut S) -> Vec<Spin> {
        let (potts, buckets) = (&self.elimination.potts, &self.elimination.order.buckets);
        let (q, mut end) = (potts.q(), self.laws.len());
        let (mut spins, mut drawn) = (potts.state(0), vec![0; buckets.len()]);
        for (place, bucket) in buckets.iter().enumerate().rev() {
            let row = bucket.scope.iter().rev().fold(0, |row, &other| row * q + drawn[other as usize]);
            end -= q.pow(bucket.scope.len() as u32 + 1);
            drawn[place] = source.weighted(&self.laws[end + row * q..][..q]);
            spins[bucket.vertex] = drawn[place];
        }
        spins
    }
}
