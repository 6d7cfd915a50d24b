//! Finds certificates. Nothing here is trusted: a mistake can only cost a proof.

mod closure;

use closure::{Failure, Grain, close};

use super::checker::certificate::{Certificate, Slab};
use super::checker::statement::{Fraction, Statement};
use super::checker::{Rejection, is_cold, weights};
use crate::progress::report;
use crate::{Result, limits};

/// The width of the coarsest cell, in ln c², and of the widest slab, in β.
const COARSEST: f64 = 0.5;
/// Cells are no finer than this, where the rounding of summaries begins to tell.
const FINEST: f64 = 1e-4;
/// The work, in merges, of the search for the best gap at one temperature: some seconds.
const BEST_WORK: usize = 1 << 28;

/// A certificate for the statement, or where the search ended.
///
/// It goes from the cold end to the hot, with slabs and cells that are as wide as will close.
pub(super) fn certificate(statement: &Statement) -> Result<Result<Certificate, Rejection>> {
    let [coldest, hottest] = weights(statement.beta);
    let (mut work, mut width) = (limits::PROOF_WORK, COARSEST);
    // The ends are padded, so that a checker with other rounding finds the range covered too.
    let [coldest, hottest] = [coldest * (1.0 - 1e-7), (hottest * (1.0 + 1e-7)).min(1.0)];
    let mut slabs = Vec::from_iter(cold_slab(statement, [coldest, hottest], &mut work));
    loop {
        let reached = slabs.last().map_or(coldest, |slab| slab.w[1]);
        if reached >= hottest {
            return Certificate::new(*statement, slabs).map(Ok);
        }
        let beta = 0.0 - reached.ln();
        report(|| format!("searching at β = {beta:.4}, with cells of width {width:.4}"));
        let w = [reached, (reached * (1.0 + width)).min(hottest)];
        match if reached > 0.0 {
            close(statement, w, Grain { width, halvings: 2 }, &mut work)
        } else {
            Err(Failure::Spent)
        } {
            Ok(slab) => {
                slabs.push(slab);
                width = (width * 1.25).min(COARSEST);
            }
            Err(Failure::Open) if width > FINEST => width /= 1.5,
            Err(_) => {
                let place = if reached > 0.0 {
                    format!("at β = {beta:.4}")
                } else {
                    "as β grows without end".into()
                };
                return Ok(Err(Rejection(format!(
                    "no table in reach closes {place}; the gap may be smaller there"
                ))));
            }
        }
    }
}

/// The widest slab from w = 0 that closes, if one reaches into the range.
fn cold_slab(statement: &Statement, [coldest, hottest]: [f64; 2], work: &mut usize) -> Option<Slab> {
    let ends = (2..60).map(|halvings| hottest.min(0.5f64.powi(halvings)));
    let mut ends = ends.filter(|&end| end > coldest && is_cold(statement, end));
    ends.find_map(|end| close(statement, [0.0, end], Grain { width: FINEST, halvings: 0 }, work).ok())
}

/// The certificate of the largest gap that is found in some seconds, for a statement at one temperature.
///
/// A grid costs the gap about the width of its cells. So the gap is bisected to that precision, on ever finer grids.
pub(super) fn best(statement: &Statement) -> Result<Option<Certificate>> {
    let (w, mut work, mut best) = (weights(statement.beta), BEST_WORK, None);
    let (mut width, mut proved) = (COARSEST, 0.0);
    // Once the grid costs little of the gap, a finer one is worth only a moment.
    while width > FINEST && (width > proved / 16.0 || work > BEST_WORK - BEST_WORK / 64) {
        let mut failed = (proved + 8.0 * width).min(1.0);
        while failed - proved > width / 2.0 {
            // Until something is proved the least gap is tried, so that a hopeless grid costs one attempt.
            let tried = if best.is_some() { proved.midpoint(failed) } else { width / 2.0 };
            report(|| format!("certifying a gap of {tried:.4}, with cells of width {width:.4}"));
            let statement = Statement { gap: Fraction((tried * 1e6) as u64, 1_000_000), ..*statement };
            let slabs = [is_cold(&statement, w[1]).then_some([0.0, w[1]]), (w[0] > 0.0).then_some(w)];
            // An attempt that is slow to fail must not starve the later ones, least of all while there is no hope yet.
            let (grain, mut allowed) =
                (Grain { width, halvings: 0 }, work / if best.is_some() { 3 } else { 16 });
            work -= allowed;
            let mut found = Err(Failure::Spent);
            for w in slabs.into_iter().flatten() {
                found = found.or_else(|_| close(&statement, w, grain, &mut allowed));
            }
            work += allowed;
            match found {
                Ok(slab) => (proved, best) = (tried, Some((statement, slab))),
                // A finer grid would only cost more.
                Err(Failure::Spent) if best.is_none() => return Ok(None),
                Err(_) => failed = tried,
            }
        }
        width /= 2.0;
    }
    best.map(|(statement, slab)| Certificate::new(statement, vec![slab])).transpose()
}
