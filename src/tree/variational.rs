//! SW's gap from above: the Dirichlet form over the variance, for the best sum of per-level counts.
//!
//! Doubles find the coefficients. Enclosures then evaluate that one function, so the bound is rigorous
//! however well the search went.

use nalgebra::{DMatrix, DVector};

use super::enclosed::{Moment, precisions};
use super::history::Factors;
use super::quantity::{Moments, Quantity, Table};
use super::{Classes, Count, History, Observable, Origin};
use crate::Result;
use crate::model::Spin;
use crate::numeric::{Interval, Weight, Wide, least_ratio};

/// Covariance updates to spend on the search: a few seconds.
const SEARCH_WORK: f64 = 1.6e10;
/// The most counts to combine.
const MOST_COUNTS: f64 = 320.0;

/// The counts that a test function combines: in each band of depths, that of each of some spins, and that of the
/// agreeing edges.
pub(super) struct Counts<'a> {
    classes: &'a Classes,
    spins: Vec<Spin>,
    /// For each depth, its band and what the band's counts are multiplied by. The deepest band comes first, since
    /// it is met first.
    bands: Vec<(usize, f64)>,
}

impl<'a> Counts<'a> {
    pub fn new(classes: &'a Classes) -> Self {
        let h = classes.height();
        let affordable = (SEARCH_WORK / History::work(classes, 1)).sqrt().clamp(4.0, MOST_COUNTS) as usize;
        // Spins that no pin has are alike, and the last spin's count follows from the others. Two are kept at any
        // price: under a boundary of two colours the slow mode is their difference.
        let mut spins = classes.pinned_spins();
        spins.truncate((affordable / (h + 1)).saturating_sub(1).max(2).min(classes.q() - 1));
        if spins.is_empty() {
            spins.push(0);
        }
        // If all depths are too much work, those near the ends keep a band each and the rest share one.
        let ends = (affordable / (spins.len() + 1)).div_ceil(2);
        let (widths, mut bands) = (classes.log2_widths(), vec![(0, 1.0); h + 1]);
        for depth in (0..=h).rev() {
            // Counts at depth k are about as large as the number of vertices there; powers of two divide exactly.
            let scale = (-(widths[depth].min(1000.0) / 2.0).round()).exp2();
            bands[depth] = match bands.get(depth + 1) {
                None => (0, scale),
                Some(&below) if depth >= ends && h - depth > ends => below,
                Some(below) => (below.0 + 1, scale),
            };
        }
        Self { classes, spins, bands }
    }

    pub fn len(&self) -> usize {
        self.place(0, self.spins.len()) + 1
    }

    /// The number of the count at `depth` of the `kind`-th spin, or past the spins of the agreeing edges.
    fn place(&self, depth: usize, kind: usize) -> usize {
        self.bands[depth].0 * (self.spins.len() + 1) + kind
    }

    /// The place and the depth of each count of a spin whose band is one depth.
    pub fn of_spins_at_one_depth(&self) -> Vec<(usize, usize)> {
        let bands = self.bands.iter().enumerate().collect::<Vec<_>>();
        let alone =
            bands.chunk_by(|a, b| a.1.0 == b.1.0).filter(|band| band.len() == 1).map(|band| band[0].0);
        alone
            .flat_map(|depth| (0..self.spins.len()).map(move |kind| (self.place(depth, kind), depth)))
            .collect()
    }

    /// The covariance of the counts, or with one step their Dirichlet form.
    pub fn form(&self, steps: usize) -> Result<DMatrix<f64>> {
        // Over one step each count is replaced by its change, whose covariance is twice the Dirichlet form.
        let term = |depth: usize, kind: usize, step: usize| {
            Table::constant(self.place(depth, kind), self.bands[depth].1 * if step == 0 { 1.0 } else { -1.0 })
        };
        let vertex = |depth: usize, spins: &[Spin]| {
            let kinds = spins.iter().map(|spin| self.spins.iter().position(|counted| counted == spin));
            let terms = kinds.zip(0..).filter_map(|(kind, step)| Some(term(depth, kind?, step)));
            let moments = terms.fold(Table::default(), |total, term| total.joined(&term, 1));
            Quantity { weight: Wide::ONE, moments }
        };
        let edge = |depth, step| Quantity { weight: Wide::ONE, moments: term(depth, self.spins.len(), step) };
        let (_, table) = History::new(self.classes, Origin::Stationary, steps)?
            .sum(&Factors { vertex: &vertex, edge: &edge });
        Ok(DMatrix::from_fn(self.len(), self.len(), |i, j| table.covariance(i, j) / (steps + 1) as f64))
    }

    /// The coefficients with the least Dirichlet form over variance.
    fn slowest(&self) -> Result<DVector<f64>> {
        let (dirichlet, covariance) = crate::parallel::join(|| self.form(1), || self.form(0));
        // This seeks the most variance for a given Dirichlet form. The other way round, a very slow mode would
        // drown all else in the covariance, and the search would have nothing to combine.
        let best = least_ratio(&-covariance?, &dirichlet?);
        // So cold that every variance underflows: the root's own terms still give a bound.
        Ok(best.unwrap_or_else(|| DVector::from_fn(self.len(), |i, _| f64::from(i >= self.place(0, 0)))))
    }

    /// What these coefficients give one kind of count, depth by depth.
    fn weights(&self, coefficients: &DVector<f64>, kind: usize) -> Vec<f64> {
        (0..self.bands.len())
            .map(|depth| coefficients[self.place(depth, kind)] * self.bands[depth].1)
            .collect()
    }

    /// The sum of the counts after `step` steps, with these coefficients.
    pub fn combined(&self, coefficients: &DVector<f64>, step: usize) -> Observable {
        let weights = |kind| self.weights(coefficients, kind);
        let edges = Count::Agreeing.by_depth(step, weights(self.spins.len()));
        let spins = self.spins.iter().zip(0..);
        spins.fold(edges, |sum, (&spin, kind)| sum + Count::Spin0.by_depth(step, weights(kind)).of_spin(spin))
    }
}

/// The weights, depth by depth, of spin 0 and of agreeing edges in the sum of those that relaxes most slowly.
pub(crate) fn best_coefficients(classes: &Classes) -> Result<[Vec<f64>; 2]> {
    let counts = Counts { spins: vec![0], ..Counts::new(classes) };
    let coefficients = counts.slowest()?;
    Ok([0, 1].map(|kind| counts.weights(&coefficients, kind)))
}

/// A rigorous upper bound on the gap of SW.
pub(crate) fn gap_from_above(classes: &Classes) -> Result<Wide> {
    precisions(classes, 1)?;
    let counts = Counts::new(classes);
    let coefficients = counts.slowest()?;
    let at = |step| counts.combined(&coefficients, step);
    let dirichlet = Moment::Variance(&(at(0) - at(1))).on(classes)? / Interval::whole(2);
    let ratio = dirichlet / Moment::Variance(&at(0)).on(classes)?;
    Ok(if ratio.is_finite() { ratio.upper().min(Wide::ONE) } else { Wide::ONE })
}
