//! Positive semidefiniteness, decided exactly.

use dashu::base::Gcd;
use dashu::integer::IBig;

use super::{Natural, Rational};

/// The least common denominator of `fractions`.
pub(crate) fn common_denominator<'a>(fractions: impl IntoIterator<Item = &'a Rational>) -> Natural {
    let widen = |common: Natural, next: &Natural| next / (&common).gcd(next) * common;
    fractions.into_iter().map(Rational::denominator).fold(Natural::ONE, widen)
}

/// Whether the symmetric matrix with `entry(i, j)` for i ≥ j has no negative eigenvalue.
///
/// This is LDLᵀ in Bareiss's fraction-free form, whose divisions are exact and need no gcd.
pub(crate) fn is_semidefinite(n: usize, entry: impl Fn(usize, usize) -> Rational) -> bool {
    let rows: Vec<Vec<_>> = (0..n).map(|i| (0..=i).map(|j| entry(i, j)).collect()).collect();
    let common = common_denominator(rows.iter().flatten());
    let whole = |entry: &Rational| entry.numerator() * (&common / entry.denominator());
    let mut rows: Vec<Vec<IBig>> = rows.iter().map(|row| row.iter().map(whole).collect()).collect();
    let mut previous = IBig::ONE;
    while let Some(last) = rows.pop() {
        let pivot = &last[rows.len()];
        if *pivot <= IBig::ZERO {
            // A semidefinite matrix can have 0 on its diagonal only in a row of zeros.
            if last.iter().all(IBig::is_zero) {
                continue;
            }
            return false;
        }
        for (row, lead) in rows.iter_mut().zip(&last) {
            row.iter_mut()
                .zip(&last)
                .for_each(|(entry, other)| *entry = (&*entry * pivot - lead * other) / &previous);
        }
        previous = pivot.clone();
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::ratio;

    #[test]
    fn a_singular_gram_matrix_passes_and_the_least_nudge_fails() {
        let gram = |i: usize, j: usize| ratio((i * j) as i64, 3) + ratio((i * i * j * j) as i64, 7);
        assert!(is_semidefinite(5, gram));
        for (a, b) in [(4, 4), (2, 2), (3, 0), (0, 0)] {
            let nudge = |i, j| if (i, j) == (a, b) { ratio(1, u64::MAX) } else { Rational::ZERO };
            assert!(!is_semidefinite(5, |i, j| gram(i, j) - nudge(i, j)));
        }
    }
}
