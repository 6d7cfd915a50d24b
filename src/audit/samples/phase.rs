//! The rows beside exact samples. Scores are local, and cannot tell a rare phase from the usual one.
//!
//! By the inequality of Dvoretzky, Kiefer and Wolfowitz, the distribution function of n independent values strays by
//! over √(ln(2/α)/2n) with a chance of at most α. Two sets of values of one law lie within the sum of their bounds.

use foldhash::HashSet;

use super::plan::Scheme;
use super::record::Record;
use super::rows::Row;
use super::{SampleFinding, SampleTest};
use crate::model::Model;
use crate::random::Seed;
use crate::sampler::ExactSampler;
use crate::stats::Alpha;
use crate::stats::series::Bins;

/// The exact samples double from the fewest, at most so many times.
const FEWEST: usize = 32;
const DOUBLINGS: usize = 7;
/// They do so within the first of these nanoseconds in any case, and within the second while the rows seem off.
const SPARE_TIME: f64 = 1e7;
const MOST_TIME: f64 = 8e9;
/// A right run may never have come to rare phases that hold this much of the law.
const UNVISITED: f64 = 0.1;
/// The autocorrelation times that count as one independent row: twice the usual, since they are only estimated.
const TIMES: f64 = 4.0;

/// For each spin, the first one that the model cannot tell from it.
fn classes(plan: &Scheme) -> Vec<usize> {
    let (pins, rows) = (
        HashSet::from_iter(plan.graph.pinned().map(|pin| pin.1)),
        plan.model.hamiltonian().field_rows(plan.q),
    );
    let are_alike = |a: usize, b: usize| {
        !pins.contains(&a) && !pins.contains(&b) && (0..rows).all(|u| plan.fields(u)[a] == plan.fields(u)[b])
    };
    (0..plan.q).map(|a| (0..a).find(|&b| are_alike(a, b)).unwrap_or(a)).collect()
}

/// Whether one spin nearly always leads, though another is its equal.
pub(super) fn breaks_symmetry(plan: &Scheme, rows: &[Row]) -> bool {
    let (classes, mut leads) = (classes(plan), vec![0; plan.q]);
    rows.iter().for_each(|row| leads[usize::from(row.leader)] += 1);
    let has_equal = |a: usize| (0..plan.q).any(|b| b != a && classes[b] == classes[a]);
    rows.len() >= FEWEST && (0..plan.q).any(|a| 20 * leads[a] > 19 * rows.len() && has_equal(a))
}

/// The shares of two sorted lists that lie at or below a value, where they differ most.
fn farthest(lists: [&[f64]; 2]) -> [f64; 2] {
    let shares =
        |value: &f64| lists.map(|list| list.partition_point(|it| it <= value) as f64 / list.len() as f64);
    let all = lists.into_iter().flatten().map(shares);
    all.max_by(|a, b| (a[0] - a[1]).abs().total_cmp(&(b[0] - b[1]).abs())).unwrap_or_default()
}

fn sampler(model: &Model) -> Option<ExactSampler> {
    ExactSampler::check_quick(model, FEWEST).and_then(|()| ExactSampler::new(model)).ok()
}

/// What the comparison finds, if exact samples are in reach and the rows are enough to show a wrong phase.
pub(super) fn compare(
    plan: &Scheme,
    rows: &[Row],
    is_independent: bool,
    alpha: Alpha,
) -> Option<Option<SampleFinding>> {
    // Two values and the count of distinct states, each in the rows and at every number of exact samples.
    let nats = -alpha.split(2 * 3 * (DOUBLINGS + 2)).value().ln();
    let reach = |independent: f64| (nats / (2.0 * independent)).sqrt();
    // Both are the same in phases that are symmetric.
    let (classes, n) = (classes(plan), plan.graph.vertices() as f64);
    let order = |row: &Row| classes[usize::from(row.leader)] as f64 + f64::from(row.lead) / (n + 1.0);
    let values = [("magnetisation", &order as &dyn Fn(&Row) -> f64), ("energy", &|row| -row.gain)];
    let sorted = |rows: &[Row], value: &dyn Fn(&Row) -> f64| {
        let mut all = Vec::from_iter(rows.iter().map(value));
        all.sort_unstable_by(f64::total_cmp);
        all
    };
    let own = values.map(|(_, value)| {
        let (mut bins, squares) = (Bins::new(4096, 1), rows.iter().map(|row| value(row).powi(2)).sum());
        rows.iter().for_each(|row| bins.add(&[value(row)], 1));
        let time = bins.column(0, 0).autocorrelation_time(squares).unwrap_or(0.0).max(0.5);
        let (apart, unvisited) = if is_independent { (1.0, 0.0) } else { (TIMES * time, UNVISITED) };
        (sorted(rows, value), unvisited + reach(rows.len() as f64 / apart))
    });
    let sampler = own.iter().any(|(_, bound)| *bound < 0.5).then(|| sampler(&plan.model))??;
    let affords = |count: usize, time: f64| count as f64 * sampler.cost() <= time;

    let (mut exact, mut count) = (Vec::new(), affords(FEWEST, MOST_TIME).then_some(FEWEST)?);
    // With one seed for all files, a model whose exact samples were unlucky would fail them all.
    let key = rows.iter().fold(0, |sum, row| row.key.wrapping_add(sum));
    loop {
        let (mut record, seed) = (Record::new(plan), Seed::new(key).child(count as u64));
        for spins in sampler.samples(count - exact.len(), seed) {
            record.push(&Vec::from_iter(spins.into_iter().map(|spin| spin as u8)));
        }
        record.flush();
        exact.append(&mut record.remembered);
        let mut excess = 0.0f64;
        for ((name, value), (own, bound)) in values.iter().zip(&own) {
            let shares = farthest([own, &sorted(&exact, value)]);
            excess = excess.max((shares[0] - shares[1]).abs() - bound);
            if excess > reach(count as f64) {
                let [seen, due] =
                    shares.map(|share| 100.0 * if shares[0] > shares[1] { share } else { 1.0 - share });
                return Some(Some(SampleFinding {
                    test: SampleTest::Phase,
                    expected: format!("the {name} has the law that it has in exact samples"),
                    seen: format!("{seen:.0}% of the rows lie in a range that holds {due:.0}% of {count} exact samples"),
                    cause: Some("the sampler is stuck in a rare or metastable phase, or gives the phases wrong weights".into()),
                }));
            }
        }
        // One row changes the count of distinct states by at most 1, so McDiarmid's inequality gives the same bound.
        let both = count.min(rows.len());
        let [seen, due] =
            [rows, &exact].map(|all| HashSet::from_iter(all[..both].iter().map(|row| row.key)).len());
        if is_independent && (due as f64 - seen as f64) / both as f64 > 2.0 * reach(both as f64) {
            return Some(Some(SampleFinding {
                test: SampleTest::Independence,
                expected: format!("{both} rows hold about {due} distinct states, as exact samples do"),
                seen: format!("they hold {seen}"),
                cause: Some("rows are copied, or a seed is used again".into()),
            }));
        }
        // Two standard errors of a share are at most this.
        let seems_off = excess > (count as f64).sqrt().recip();
        count *= 2;
        if count > FEWEST << DOUBLINGS || !affords(count, if seems_off { MOST_TIME } else { SPARE_TIME }) {
            return Some(None);
        }
    }
}
