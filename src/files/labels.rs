//! The names of vertices and states: when two are the same, and in which order they stand.

use std::cmp::Ordering;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::number;
use crate::Result;
use crate::error::{ensure, excerpt};

/// A name in one spelling. So `1`, `1.0` and `1e0` are the same, as are `(0,1)` and `(0, 1)`, and the two ways in
/// which Unicode writes `é`.
pub(crate) fn spelled(cell: &str) -> String {
    if let Some(items) = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        let items: Vec<_> = items.split(',').map(|item| spelled(item.trim())).collect();
        return format!("({})", items.join(", "));
    }
    // Doubles would confuse whole numbers past 2⁵³.
    let whole = cell.parse::<i128>().ok().map(|whole| whole.to_string());
    let is_decimal = || cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains(['/', ',']);
    whole
        .or_else(|| number(cell).filter(|_| is_decimal()).map(|value| value.to_string()))
        .unwrap_or_else(|| cell.nfc().collect())
}

/// A stretch of a name. Numbers come before text.
#[derive(PartialEq, PartialOrd)]
enum Piece<'a> {
    Number(f64),
    Text(&'a [u8]),
}

fn pieces(name: &str) -> impl Iterator<Item = Piece<'_>> {
    let finite =
        |text: &[u8]| str::from_utf8(text).ok()?.parse().ok().filter(|value: &f64| value.is_finite());
    name.trim_matches(['(', ')']).split(", ").map(str::as_bytes).flat_map(move |item| {
        let is_number = finite(item).is_some();
        let runs = item.chunk_by(move |a, b| is_number || a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(move |run| finite(run).map_or(Piece::Text(run), Piece::Number))
    })
}

/// The natural order of names: numbers by value, tuples item by item, and `v2` before `v10`.
pub(crate) fn natural(a: &str, b: &str) -> Ordering {
    // No piece is NaN.
    pieces(a).partial_cmp(pieces(b)).unwrap_or(Ordering::Equal).then(a.cmp(b))
}

/// Where each of `names` stands among `labels`, if those are the same names in any order and spelling.
///
/// ```
/// assert_eq!(swtree::files::places(&["b", "1.0"], &["1", "b"]), Some(vec![1, 0]));
/// assert_eq!(swtree::files::places(&["b", "2"], &["1", "b"]), None);
/// ```
pub fn places(labels: &[impl AsRef<str>], names: &[impl AsRef<str>]) -> Option<Vec<usize>> {
    let mut found = HashMap::<_, Vec<_>>::default();
    for (place, label) in labels.iter().enumerate().rev() {
        found.entry(spelled(label.as_ref())).or_default().push(place);
    }
    let each = names.iter().map(|name| found.get_mut(&spelled(name.as_ref()))?.pop());
    each.collect::<Option<_>>().filter(|_| labels.len() == names.len())
}

/// The places of `labels` in their natural order, if they differ only in their numbers, as `s0` and `s1` do.
pub(crate) fn by_number(labels: &[String]) -> Option<Vec<usize>> {
    let labels = Vec::from_iter(labels.iter().map(|label| spelled(label)));
    let numbers = |label| pieces(label).filter(|piece| matches!(piece, Piece::Number(_))).collect::<Vec<_>>();
    let words = |label| pieces(label).filter(|piece| matches!(piece, Piece::Text(_)));
    labels.iter().all(|label| words(label).eq(words(&labels[0]))).then_some(())?;
    let mut order = Vec::from_iter(0..labels.len());
    // `x0y0, x1y0, x0y1, …` is in order as it stands.
    if !labels.is_sorted_by_key(|label| Vec::from_iter(numbers(label).into_iter().rev())) {
        order.sort_by(|&a, &b| natural(&labels[a], &labels[b]));
    }
    Some(order)
}

/// The [`places`] of `names` among `labels`, or else `fallback`. Failing both they go by position, unless a label
/// stands in the place of another name.
pub(crate) fn order(
    labels: &[String],
    names: &[impl AsRef<str>],
    fallback: Option<Vec<usize>>,
) -> Result<Option<Vec<usize>>> {
    let plain = |name: &str| spelled(name).to_lowercase();
    let known: HashMap<_, _> = names.iter().map(|name| plain(name.as_ref())).zip(0..).collect();
    let order = places(labels, names).or(fallback);
    for (place, label) in labels.iter().enumerate().filter(|_| order.is_none()) {
        let doubt = "could go by place or by label, since the others do not all match";
        let is_placed = known.get(&plain(label)).is_none_or(|&own: &usize| own == place);
        ensure!(is_placed, Invalid, "the column {:?} {doubt}", excerpt(label));
    }
    Ok(order)
}
