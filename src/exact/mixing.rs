//! Mixing times by repeated squaring, with every rounding accounted for.

use dashu::base::{BitTest, UnsignedAbs};
use dashu::integer::IBig;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::{Kernel, law_of};
use crate::chain::Chain;
use crate::model::Model;
use crate::numeric::{Interval, Natural, Rational, common_denominator, ratio, roundings};
use crate::{Evidence, Result, limits, progress};

/// Word products to spend on one attempt in whole numbers: a minute at most.
const WORK: f64 = 6e10;

/// What is known of a mixing time: the least t at which every start is within ¼ of the stationary law.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MixingTime {
    /// It is at least this.
    pub lower: Natural,
    /// It is at most this.
    pub upper: Option<Natural>,
    /// The weaker evidence of the two bounds.
    pub evidence: Evidence,
}

impl MixingTime {
    /// The mixing time, where the bounds meet.
    pub fn steps(&self) -> Option<&Natural> {
        self.upper.as_ref().filter(|upper| **upper == self.lower)
    }

    /// Takes whichever bounds of `other` are better, and with them its evidence.
    pub(crate) fn combine(&mut self, other: Self) {
        let raises = other.lower > self.lower;
        let lowers = other.upper.is_some() && (self.upper.is_none() || other.upper < self.upper);
        if raises || lowers {
            self.evidence = self.evidence.min(other.evidence);
        }
        if raises {
            self.lower = other.lower;
        }
        if lowers {
            self.upper = other.upper;
        }
    }
}

/// A power of the kernel, with a bound on the error of each row in the 1-norm.
trait Power: Sized {
    fn times(&self, other: &Self) -> Self;
    /// Whether every row is within ¼ of the law, or `None` if the error hides the answer.
    fn is_mixed(&self) -> Option<bool>;
}

/// Doubles t until mixed, then settles its binary digits. Distance never grows with t.
fn bisect<P: Power>(kernel: P, mut doublings: usize) -> MixingTime {
    let mut known = MixingTime { lower: Natural::ONE, upper: None, evidence: Evidence::Certified };
    let mut test = |power: &P, steps: &Natural| {
        progress::report(|| format!("distance after {:.6} steps", Interval::from(steps).upper()));
        let mixed = power.is_mixed();
        match mixed {
            Some(true) => known.upper = Some(steps.clone()),
            Some(false) => known.lower = steps + Natural::ONE,
            None => {}
        }
        mixed
    };
    let (mut squares, mut next) = (Vec::new(), kernel);
    let mut verdict = test(&next, &Natural::ONE);
    while verdict == Some(false) && doublings > 0 {
        let square = next.times(&next);
        squares.push(std::mem::replace(&mut next, square));
        verdict = test(&next, &(Natural::ONE << squares.len()));
        doublings -= 1;
    }
    if let Some(mut unmixed) = squares.pop().filter(|_| verdict == Some(true)) {
        let mut steps = Natural::ONE << squares.len();
        while let Some(square) = squares.pop() {
            let (longer, more) = (unmixed.times(&square), &steps + (Natural::ONE << squares.len()));
            match test(&longer, &more) {
                Some(false) => (unmixed, steps) = (longer, more),
                Some(true) => {}
                None => break,
            }
        }
    }
    known
}

/// The transpose of a power, in doubles.
struct Doubles<'a> {
    columns: DMatrix<f64>,
    error: f64,
    law: &'a (Vec<f64>, f64),
}

/// The nearest doubles, and their distance from the truth in the 1-norm. Tiny ones go to 0, for speed.
fn rounded(row: &[Interval]) -> (Vec<f64>, f64) {
    let nearest = row.iter().map(|entry| Some(entry.upper().to_f64()).filter(|&x| x > 1e-100).unwrap_or(0.0));
    let width: f64 = row.iter().map(|entry| (entry.upper() - entry.lower()).to_f64() + 1e-99).sum();
    (nearest.collect(), 1.01 * width)
}

impl Power for Doubles<'_> {
    fn times(&self, other: &Self) -> Self {
        let n = self.columns.nrows();
        let mut columns = DMatrix::zeros(n, n);
        columns.as_mut_slice().par_chunks_mut(512 * n).enumerate().for_each(|(i, out)| {
            let width = out.len() / n;
            let mut out = nalgebra::DMatrixViewMut::from_slice(out, n, width);
            out.gemm(1.0, &other.columns, &self.columns.columns(512 * i, width), 0.0);
            out.apply(|entry| *entry = if *entry > 1e-100 { *entry } else { 0.0 });
        });
        let inherited = self.error + other.error + self.error * other.error;
        Self {
            columns,
            error: (inherited + roundings(n + 1) * (1.0 + inherited)) * (1.0 + 1e-9),
            law: self.law,
        }
    }

    fn is_mixed(&self) -> Option<bool> {
        let (law, law_error) = self.law;
        let apart = |column: &[f64]| column.iter().zip(law).map(|(a, b)| (a - b).abs()).sum::<f64>();
        let farthest = self.columns.as_slice().chunks(law.len()).map(apart).fold(0.0, f64::max);
        let error = self.error + law_error + 3.0 * roundings(law.len() + 4);
        ((farthest - 0.5).abs() > error).then_some(farthest < 0.5)
    }
}

/// A power as whole numbers over one denominator: exact while that fits `bits` bits, so ties are settled.
struct Wholes<'a> {
    entries: Vec<Natural>,
    denominator: Natural,
    error: Rational,
    bits: usize,
    /// The law, likewise over one denominator.
    law: &'a (Vec<Natural>, Natural),
}

fn over_one_denominator<'a>(
    fractions: impl Iterator<Item = &'a Rational> + Clone,
) -> (Vec<Natural>, Natural) {
    let common = common_denominator(fractions.clone());
    (fractions.map(|x| x.numerator().unsigned_abs() * (&common / x.denominator())).collect(), common)
}

impl Wholes<'_> {
    /// Rounds down to `bits` binary places. Rows then sum to at most 1, so errors only add.
    fn trimmed(mut self) -> Self {
        if self.denominator.bit_len() > self.bits + 1 {
            self.entries.iter_mut().for_each(|entry| *entry = (&*entry << self.bits) / &self.denominator);
            self.denominator = Natural::ONE << self.bits;
            self.error += Rational::from_parts(self.law.0.len().into(), self.denominator.clone());
        }
        self
    }
}

impl Power for Wholes<'_> {
    fn times(&self, other: &Self) -> Self {
        let n = self.law.0.len();
        let entry =
            |at: usize| (0..n).map(|k| &self.entries[at / n * n + k] * &other.entries[k * n + at % n]).sum();
        let entries = (0..n * n).into_par_iter().with_min_len(256).map(entry).collect();
        let (denominator, error) = (&self.denominator * &other.denominator, &self.error + &other.error);
        Self { entries, denominator, error, ..*self }.trimmed()
    }

    fn is_mixed(&self) -> Option<bool> {
        let (law, z) = self.law;
        let scaled: Vec<_> = law.iter().map(|mass| IBig::from(mass * &self.denominator)).collect();
        let apart = |row: &[Natural]| {
            row.iter().zip(&scaled).map(|(a, b)| (IBig::from(a * z) - b).unsigned_abs()).sum()
        };
        let farthest: Natural = self.entries.chunks(law.len()).map(apart).max()?;
        let excess = Rational::from_parts(farthest.into(), z * &self.denominator) - ratio(1, 2);
        if excess > self.error { Some(false) } else { (excess <= -&self.error).then_some(true) }
    }
}

/// A chain in rationals.
pub(super) struct Exactly {
    pub kernel: Kernel<Rational>,
    pub law: Vec<Rational>,
    /// About how many binary digits its mixing time has; 0 if that is not known.
    pub digits: usize,
}

/// The mixing time of a chain with the stationary `law`. Doubles decide most; a tie or a very slow chain
/// calls for the `exact` kernel and law. Where that is too much work the result is a bracket.
pub(super) fn mixing_time(
    kernel: &Kernel<Interval>,
    law: &[Interval],
    exact: impl FnOnce() -> Result<Option<Exactly>>,
) -> Result<MixingTime> {
    let n = kernel.states();
    if n == 1 {
        return Ok(MixingTime {
            lower: Natural::ZERO,
            upper: Some(Natural::ZERO),
            evidence: Evidence::Exact,
        });
    }
    let (rows, errors): (Vec<_>, Vec<_>) = (0..n).map(|x| rounded(kernel.row(x))).unzip();
    let (columns, error) = (DMatrix::from_vec(n, n, rows.concat()), errors.into_iter().fold(0.0, f64::max));
    drop(rows);
    let affordable = (limits::MEMORY / 2 / (8 * n * n)).min(64);
    let mut known = bisect(Doubles { columns, error, law: &rounded(law) }, affordable);
    if known.steps().is_some() || n > 512 {
        return Ok(known);
    }

    let Some(Exactly { kernel, law, digits }) = exact()? else { return Ok(known) };
    let (entries, denominator) = over_one_denominator((0..n).flat_map(|x| kernel.row(x)));
    let law = over_one_denominator(law.iter());
    // Errors grow like t, and the distance moves by about 1/t a step, so t needs twice its own bits.
    for bits in std::iter::successors(Some((2 * digits + 48).max(128)), |bits| Some(2 * bits)) {
        let (words, doublings) = (bits as f64 / 64.0, bits / 2 - 16);
        let needed = known.upper.as_ref().map_or(doublings, |upper| upper.bit_len());
        let work = 2.0 * needed as f64 * (n as f64).powi(3) * (40.0 + words * words);
        if known.steps().is_some() || work > WORK || bits > 1 << 16 {
            break;
        }
        let first = Wholes {
            entries: entries.clone(),
            denominator: denominator.clone(),
            error: Rational::ZERO,
            bits,
            law: &law,
        };
        known.combine(bisect(first.trimmed(), doublings));
    }
    Ok(known)
}

/// The mixing time of a built-in chain, from its dense kernel.
pub(crate) fn mixing_time_of(model: &Model, chain: &Chain) -> Result<MixingTime> {
    let (kernel, law) = (Kernel::of_chain(model, chain)?, law_of(model, chain)?);
    let exact = || {
        let digits = kernel.gap(&law).upper().exponent().unsigned_abs() as usize;
        let exactly =
            || Ok(Exactly { kernel: Kernel::of_chain(model, chain)?, law: law_of(model, chain)?, digits });
        (model.edges() <= limits::EXACT_EDGES.into()).then(exactly).transpose()
    };
    mixing_time(&kernel, &law, exact)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two states that swap with chance 1/`odds`, in doubles alone.
    fn in_doubles(odds: u64, doublings: usize) -> MixingTime {
        let (row, error) =
            rounded(&[Rational::ONE - ratio(1, odds), ratio(1, odds)].each_ref().map(Interval::from));
        let columns = DMatrix::from_vec(2, 2, vec![row[0], row[1], row[1], row[0]]);
        bisect(Doubles { columns, error, law: &(vec![0.5; 2], 0.0) }, doublings)
    }

    #[test]
    fn doubles_decide_long_times_and_stop_when_told() {
        assert_eq!(in_doubles(1_000_000, 64).steps(), Some(&346_574u32.into()));
        let cut_short = in_doubles(1000, 3);
        assert_eq!((cut_short.lower, cut_short.upper), (9u8.into(), None));
        assert!(rounded(&[Interval::from(1e-120)]).1 >= 1e-120);
    }

    #[test]
    fn too_few_bits_leave_a_bracket_and_never_a_wrong_time() {
        let (law, truth) = ((vec![Natural::ONE; 2], Natural::from(2u8)), Natural::from(347u16));
        let decided = (10..40).filter(|&bits| {
            let entries = [999u16, 1, 1, 999].map(Natural::from).to_vec();
            let first =
                Wholes { entries, denominator: 1000u16.into(), error: Rational::ZERO, bits, law: &law };
            let time = bisect(first.trimmed(), 20);
            assert!(
                time.lower <= truth && time.upper.as_ref().is_none_or(|upper| truth <= *upper),
                "{bits} bits"
            );
            time.steps().is_some()
        });
        assert!((10..25).contains(&decided.count()));
    }
}
