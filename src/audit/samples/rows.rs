//! A few numbers of each row, and the signs in them that rows are not independent.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::scores::column;
use crate::stats::least;
use crate::stats::series::runs_test;

/// The rows that are remembered.
pub(super) const REMEMBERED: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// Equal for equal states.
    pub key: u64,
    pub gain: f64,
    surprise: f32,
    zeros: u32,
    /// The commonest spin, and its count.
    pub leader: u8,
    pub lead: u32,
}

impl Row {
    /// `sums` are those of the state, by [`column`].
    pub fn new(state: &[u8], q: usize, sums: &[f64]) -> Self {
        let counts = (0..q).map(|spin| (memchr::memchr_iter(spin as u8, state).count() as u32, spin as u8));
        let ((lead, leader), key) = (counts.max().unwrap_or_default(), FixedState::default().hash_one(state));
        let (surprise, zeros) = (sums[column::SURPRISE] as f32, sums[column::SPIN0] as u32);
        Self { key, gain: sums[column::GAIN], surprise, zeros, leader, lead }
    }
}

/// Two equal rows, and ln of a p-value for the repeats up to them, if rows that are `gap` apart are independent.
///
/// A state is no likelier than the spins of any one colour are, given the rest. So its chance is at most the geometric
/// mean of those chances, which is at most e^(−surprise/colours). At those odds, a quarter of the wealth is staked on the
/// row at the last repeat's lag, and a quarter on all earlier rows. A bettor starts at each row.
pub(super) fn repeat(rows: &[Row], gap: usize, colours: usize) -> Option<([usize; 2], f64)> {
    let (mut last, mut lag, mut ln_wealth) = (HashMap::default(), gap, 0.0f64);
    let tails = (gap..rows.len()).step_by(gap).filter_map(|t| {
        last.extend((t.saturating_sub(2 * gap - 1)..=t - gap).map(|earlier| (rows[earlier].key, earlier)));
        let (earlier, is_at_lag) = (last.get(&rows[t].key), rows[t - lag].key == rows[t].key);
        let stake = (f64::from(is_at_lag) + f64::from(earlier.is_some()) / last.len() as f64) / 4.0;
        let odds = (f64::from(rows[t].surprise) / colours as f64).min(700.0).exp();
        ln_wealth = ln_wealth.max(0.0) + (0.5 + stake * odds).ln();
        lag = if is_at_lag { lag } else { t - earlier? };
        Some(([t - lag, t], (rows.len() as f64).ln() - ln_wealth))
    });
    least(tails)
}

/// The count whose order is the least random, how often it crosses its median as a share of what is due, and ln of a
/// p-value.
pub(super) fn lingering(rows: &[Row]) -> Option<((&'static str, f64), f64)> {
    let test = |name, count: fn(&Row) -> f64| {
        let (ln_p, crossings) = runs_test(&Vec::from_iter(rows.iter().map(count)));
        ((name, crossings), ln_p + 3f64.ln())
    };
    least([
        test("the energy", |row| row.gain),
        test("the magnetisation", |row| row.zeros.into()),
        test("the size of the magnetisation", |row| row.lead.into()),
    ])
}
