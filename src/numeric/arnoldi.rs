//! The eigenvalues of largest modulus of a contraction that is known only by its action, and need not be symmetric.
//!
//! This is Stewart's Krylov-Schur method: Arnoldi's iteration, restarted from its best Schur vectors. One run sees a
//! repeated eigenvalue only once. So what it finds is locked, and runs from fresh starts follow until one adds nothing.

use nalgebra::{Complex, ComplexField, DMatrix};

use super::schur::Schur;
use super::{Noise, Ritz, dot, larger};
use crate::error::ensure;
use crate::{Error, Result, limits, parallel, progress};

/// The residual at which a Schur vector has converged.
const TOLERANCE: f64 = 1e-14;
/// Moduli that are closer than this count as equal.
const TIE: f64 = 1e-12;
/// About the chance that a run ends early although an eigenvalue lies above its floor.
const MISS: f64 = 1e-6;
/// Restarts after which a run that has not converged doubles its basis, up to so many vectors and so many entries.
const PATIENCE: usize = 12;
const MOST_VECTORS: usize = 512;
const MOST_ENTRIES: usize = 1 << 25;
/// Entries of each vector that are worked on together, in cache.
const STRETCH: usize = 1 << 11;
/// An eigenvalue that noise moves by no more than this is taken to be simple.
const SIMPLE_SHIFT: f64 = 1e-5;

/// An eigenvalue with a unit eigenvector.
#[derive(Clone, Debug)]
pub(crate) struct Eigenpair {
    pub value: Complex<f64>,
    /// The real part.
    pub real: Vec<f64>,
    /// The imaginary part, which is empty if the eigenvalue is real.
    pub imaginary: Vec<f64>,
    /// The length of A v − λ v.
    pub residual: f64,
}

/// An eigenvalue problem.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arnoldi<'a> {
    /// A unit eigenvector of the eigenvalue 1, which is left out.
    pub deflated: &'a [f64],
    pub is_symmetric: bool,
    pub noise: Noise,
}

/// What a run found: a basis of an invariant subspace beside the locked one, and the moduli of its eigenvalues.
#[derive(Default)]
struct Converged {
    basis: Vec<Vec<f64>>,
    moduli: Vec<f64>,
    residual: f64,
    steps: usize,
}

impl Arnoldi<'_> {
    /// The vectors of one run that seeks `count` eigenvalues.
    fn capacity(count: usize) -> usize {
        2 * count + 18
    }

    /// About the most vectors that are held while `count` eigenvalues are sought.
    pub fn vectors(count: usize) -> f64 {
        (Self::capacity(count) + 3 * count + 2) as f64
    }

    /// The largest modulus of the other eigenvalues. Unless the operator is symmetric, a small residual does not
    /// make an eigenvalue accurate. So two starts are run, and the residual given covers their difference tenfold.
    pub fn radius(self, mut apply: impl FnMut(&[f64], &mut [f64])) -> Result<Ritz> {
        let locked = [self.deflated.to_vec()];
        let [first, second] = [0, 1].map(|run| self.run(&locked, 1, None, run, &mut apply));
        let (first, second) = (first?, second?);
        let [radius, again] = [&first, &second].map(|run| run.moduli.first().copied().unwrap_or(0.0));
        let shift = error_from_shift(10.0 * (radius - again).abs(), self.deflated.len());
        let residual = larger(larger(first.residual, second.residual), shift.min(1.0));
        Ok(Ritz { radius, residual, iterations: first.steps + second.steps })
    }

    /// The `count` other eigenvalues of largest modulus, each as often as it is repeated, and the largest first.
    pub fn leading(self, count: usize, mut apply: impl FnMut(&[f64], &mut [f64])) -> Result<Vec<Eigenpair>> {
        let (n, mut locked, mut moduli) =
            (self.deflated.len(), vec![self.deflated.to_vec()], Vec::<f64>::new());
        for run in 0.. {
            if count == 0 || locked.len() >= n {
                break;
            }
            let found = self.run(&locked, count, moduli.get(count - 1).copied(), run, &mut apply)?;
            if found.basis.is_empty() {
                break;
            }
            locked.extend(found.basis);
            moduli.extend(found.moduli);
            moduli.sort_by(|a, b| b.total_cmp(a));
        }
        self.eigenpairs(&locked, count, &mut apply)
    }

    /// One run from a fresh start, beside the `locked` vectors. It seeks up to `count` eigenvalues above `floor`.
    fn run(
        self,
        locked: &[Vec<f64>],
        count: usize,
        floor: Option<f64>,
        run: u64,
        apply: &mut impl FnMut(&[f64], &mut [f64]),
    ) -> Result<Converged> {
        let n = self.deflated.len();
        let mut capacity = Self::capacity(count).min(n - locked.len());
        if capacity == 0 {
            return Ok(Converged::default());
        }
        let mut next = Noise(self.noise.0.wrapping_add(run)).vector(n);
        orthonormalise(&mut next, locked, &[]);
        // A takes the basis to the basis and `next`, with the columns of `matrix` as coefficients.
        let (mut basis, mut matrix, mut steps) = (Vec::new(), DMatrix::zeros(capacity + 1, capacity), 0);
        for restart in 1.. {
            let mut is_invariant = false;
            while basis.len() < capacity && !is_invariant {
                steps += 1;
                progress::report(|| format!("Arnoldi run {}, step {steps}", run + 1));
                let mut image = vec![0.0; n];
                apply(&next, &mut image);
                basis.push(std::mem::replace(&mut next, image));
                let (k, column) = (basis.len(), orthonormalise(&mut next, locked, &basis));
                is_invariant = column[k] <= TOLERANCE || locked.len() + k == n;
                matrix.view_mut((0, k - 1), (k + 1, 1)).copy_from_slice(&column);
            }
            let size = basis.len();
            let (square, leak) = (
                matrix.view((0, 0), (size, size)).into_owned(),
                matrix.view((size, 0), (1, size)).into_owned(),
            );
            let form = Schur::new(&square, self.is_symmetric)?;
            let moduli: Vec<_> = (0..size).map(|k| form.value(k).modulus()).collect();
            let wanted = moduli
                .iter()
                .take(count)
                .filter(|&&modulus| floor.is_none_or(|floor| modulus > floor + TIE))
                .count();
            let first_basis =
                |counts: &mut dyn Iterator<Item = usize>| counts.filter_map(|k| form.real_basis(k)).next();
            let best =
                first_basis(&mut (wanted.max(1)..=size)).unwrap_or_else(|| DMatrix::identity(size, size));
            let residual = (&leak * &best).amax();
            let has_converged = is_invariant || residual <= TOLERANCE;
            if wanted == 0
                && (has_converged || floor.is_some_and(|floor| residual <= MISS * (floor - moduli[0])))
            {
                return Ok(Converged::default());
            }
            if has_converged {
                combine(&mut basis, &best);
                return Ok(Converged { moduli: moduli[..basis.len()].to_vec(), basis, residual, steps });
            }
            if steps >= limits::LANCZOS_ITERATIONS {
                break;
            }
            // Eigenvalues that crowd along a circle come apart only in a large basis.
            let most = (n - locked.len()).min(MOST_VECTORS).min(MOST_ENTRIES / n);
            if restart % PATIENCE == 0 && capacity < most {
                capacity = most.min(2 * capacity);
                matrix.resize_mut(capacity + 1, capacity, 0.0);
                continue;
            }
            let half = (best.ncols() + size) / 2;
            let Some(kept) = first_basis(&mut (half..size).chain((1..half).rev())) else { break };
            let k = kept.ncols();
            matrix.fill(0.0);
            matrix.view_mut((0, 0), (k, k)).copy_from(&(kept.tr_mul(&square) * &kept));
            matrix.view_mut((k, 0), (1, k)).copy_from(&(leak * &kept));
            combine(&mut basis, &kept);
        }
        Err(Error::TooLarge(format!(
            "Arnoldi's iteration did not converge in {} steps: the slowest modes lie too close together",
            limits::LANCZOS_ITERATIONS
        )))
    }

    /// The leading eigenpairs in the invariant subspace that `basis` spans, whose first vector is the deflated one.
    fn eigenpairs(
        self,
        basis: &[Vec<f64>],
        count: usize,
        apply: &mut impl FnMut(&[f64], &mut [f64]),
    ) -> Result<Vec<Eigenpair>> {
        let (size, mut image_of) = (basis.len() - 1, |x: &[f64]| {
            let mut image = vec![0.0; x.len()];
            apply(x, &mut image);
            image
        });
        if size == 0 {
            return Ok(Vec::new());
        }
        let all: Vec<_> = basis.iter().collect();
        let matrix = DMatrix::from_iterator(
            size + 1,
            size,
            basis[1..].iter().flat_map(|x| products(&all, &image_of(x))),
        );
        let form = Schur::new(&matrix.rows(1, size).into_owned(), self.is_symmetric)?;
        let mut pairs = Vec::new();
        for k in 0..size.min(count) {
            let (mut value, mut weights) = (form.value(k), form.vector(k).insert_row(0, 0.0.into()));
            // The part along the deflated vector, which is 0 if that is a left eigenvector too.
            let feed: Complex<f64> = (0..size).map(|j| weights[j + 1] * matrix[(0, j)]).sum();
            if feed.modulus() > TIE && !self.is_symmetric {
                weights[0] = feed / (value - 1.0);
                weights.normalize_mut();
            }
            let is_real = value.im.abs() <= TIE;
            // The phase that makes the largest weight real makes them all real, where they can be.
            let largest = weights[weights.icamax()];
            weights *= largest.conj() / largest.modulus();
            let part = |of: fn(&Complex<f64>) -> f64| {
                let mut sum = vec![0.0; self.deflated.len()];
                subtract(&mut sum, &all, &Vec::from_iter(weights.iter().map(|weight| -of(weight))));
                sum
            };
            let (mut real, mut imaginary) = (part(|weight| weight.re), Vec::new());
            if is_real {
                value.im = 0.0;
                orthonormalise(&mut real, &[], &[]);
            } else {
                imaginary = part(|weight| weight.im);
            }
            let images = [image_of(&real), if is_real { Vec::new() } else { image_of(&imaginary) }];
            let entry = |real: &[f64], imaginary: &[f64], i| {
                Complex::new(real[i], imaginary.get(i).copied().unwrap_or(0.0))
            };
            let miss =
                |i| (entry(&images[0], &images[1], i) - value * entry(&real, &imaginary, i)).norm_sqr();
            let residual = (0..real.len()).map(miss).sum::<f64>().sqrt();
            pairs.push(Eigenpair { value, real, imaginary, residual });
        }
        // Of two conjugates, the one above the axis comes first.
        for k in 1..pairs.len() {
            let (first, second) = (pairs[k - 1].value, pairs[k].value);
            if first.im < 0.0 && (first.conj() - second).modulus() <= TIE {
                pairs.swap(k - 1, k);
            }
        }
        ensure!(
            pairs.iter().all(|pair| pair.residual.is_finite()),
            Unsupported,
            "an eigenvector is not finite"
        );
        Ok(pairs)
    }
}

/// The error of an eigenvalue of an n × n matrix, if it is seen to `shift` under noise that is larger than rounding.
///
/// A simple eigenvalue moves in proportion to the noise, so the shift covers its error. One in a Jordan block of size k
/// moves as the k-th root of the noise: a large shift may then be only a k-th of what rounding has already done.
/// Two such values can also lie close by chance, so where that is over a hundredth, no digit is trusted.
pub(crate) fn error_from_shift(shift: f64, n: usize) -> f64 {
    match shift * n as f64 {
        _ if shift <= SIMPLE_SHIFT => shift,
        error if error > 0.01 => error.max(1.0),
        error => error,
    }
}

/// The inner product of `x` with each of the `vectors`. The sums do not depend on the number of threads.
fn products(vectors: &[&Vec<f64>], x: &[f64]) -> Vec<f64> {
    let of_stretch = |stretch: usize| -> Vec<f64> {
        let x = &x[stretch * STRETCH..x.len().min((stretch + 1) * STRETCH)];
        vectors.iter().map(|vector| dot(&vector[stretch * STRETCH..][..x.len()], x)).collect()
    };
    let parts = parallel::tabulate(x.len().div_ceil(STRETCH), 1, of_stretch);
    (0..vectors.len()).map(|j| parts.iter().map(|part| part[j]).sum()).collect()
}

/// Takes from `x` the given multiple of each of the `vectors`.
fn subtract(x: &mut [f64], vectors: &[&Vec<f64>], multiples: &[f64]) {
    parallel::for_each_chunk(x, STRETCH, |first, x| {
        for (vector, multiple) in vectors.iter().zip(multiples) {
            x.iter_mut().zip(&vector[first..]).for_each(|(x, entry)| *x -= multiple * entry);
        }
    });
}

/// Gram-Schmidt, twice over. Returns the parts of `x` along `basis`, and then the length of what was left.
fn orthonormalise(x: &mut [f64], locked: &[Vec<f64>], basis: &[Vec<f64>]) -> Vec<f64> {
    let all: Vec<_> = basis.iter().chain(locked).collect();
    let mut column = vec![0.0; basis.len()];
    for _ in 0..2 {
        let parts = products(&all, x);
        subtract(x, &all, &parts);
        column.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
    }
    let length = x.chunks(STRETCH).map(|x| dot(x, x)).sum::<f64>().sqrt();
    x.iter_mut().for_each(|entry| *entry /= length);
    column.push(length);
    column
}

/// Replaces `basis` by the combinations of it that the columns of `weights` give, in place.
fn combine(basis: &mut Vec<Vec<f64>>, weights: &DMatrix<f64>) {
    let mut tasks: Vec<_> = (0..basis[0].len().div_ceil(STRETCH)).map(|_| Vec::new()).collect();
    for vector in basis.iter_mut() {
        tasks.iter_mut().zip(vector.chunks_mut(STRETCH)).for_each(|(task, stretch)| task.push(stretch));
    }
    parallel::for_each_mut(&mut tasks, 1, |_, stretches| {
        let mut new = vec![vec![0.0; stretches[0].len()]; weights.ncols()];
        for (sum, column) in new.iter_mut().zip(weights.column_iter()) {
            for (old, weight) in stretches.iter().zip(&column) {
                sum.iter_mut().zip(old.iter()).for_each(|(sum, entry)| *sum += weight * entry);
            }
        }
        stretches.iter_mut().zip(new).for_each(|(old, new)| old.copy_from_slice(&new));
    });
    basis.truncate(weights.ncols());
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Solves a block-diagonal matrix: 1, then a turn and a stretch for each of `values`, then a bulk below 0.4.
    fn leading(values: &[(f64, f64)], bulk: usize, count: usize) -> Vec<Eigenpair> {
        let bulk = (0..bulk).map(|i| (0.4 * i as f64 / bulk as f64, 0.0));
        let blocks: Vec<_> = [(1.0, 0.0)].into_iter().chain(values.iter().copied()).chain(bulk).collect();
        let n = blocks.iter().map(|block| 1 + usize::from(block.1 != 0.0)).sum();
        let apply = |x: &[f64], y: &mut [f64]| {
            blocks.iter().fold(0, |i, &(re, im)| {
                if im == 0.0 {
                    y[i] = re * x[i];
                    return i + 1;
                }
                (y[i], y[i + 1]) = (re * x[i] - 2.0 * im * x[i + 1], 0.5 * im * x[i] + re * x[i + 1]);
                i + 2
            });
        };
        let first: Vec<_> = (0..n).map(|i| f64::from(i == 0)).collect();
        let is_symmetric = values.iter().all(|value| value.1 == 0.0);
        let problem = Arnoldi { deflated: &first, is_symmetric, noise: Noise(0) };
        let pairs = problem.leading(count, apply).unwrap();
        assert!((problem.radius(apply).unwrap().radius - pairs[0].value.modulus()).abs() < 1e-13);
        assert!(
            pairs.iter().all(|pair| pair.residual < 1e-12),
            "{:?}",
            Vec::from_iter(pairs.iter().map(|pair| pair.residual))
        );
        pairs
    }

    fn assert_values(pairs: &[Eigenpair], expected: &[(f64, f64)]) {
        let found: Vec<_> = pairs.iter().map(|pair| (pair.value.re, pair.value.im.abs())).collect();
        let is_near = |(a, b): (&(f64, f64), &(f64, f64))| (a.0 - b.0).hypot(a.1 - b.1) < 1e-12;
        assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_near), "{found:?}");
    }

    #[test]
    fn repeated_eigenvalues_come_as_often_as_they_are_repeated_with_orthogonal_vectors() {
        let values = [-0.9, 0.8, 0.8, 0.8, 0.8, 0.7, 0.7, 0.6].map(|value| (value, 0.0));
        for (bulk, count) in [(0, 8), (200, 7), (200, 3)] {
            let pairs = leading(&values, bulk, count);
            assert_values(&pairs, &values[..count]);
            assert!(dot(&pairs[1].real, &pairs[2].real).abs() < 1e-12);
        }
    }

    #[test]
    fn complex_eigenvalues_come_in_pairs_by_modulus() {
        let (a, b, c) = ((0.1, 0.9), (0.8, 0.0), (-0.5, 0.5));
        for bulk in [0, 100] {
            let pairs = leading(&[c, b, a, c], bulk, 7);
            assert_values(&pairs, &[a, a, b, c, c, c, c]);
            assert!((pairs[0].value - pairs[1].value.conj()).modulus() < 1e-12);
        }
    }

    #[test]
    fn eigenvalues_that_crowd_along_a_circle_come_apart() {
        // A walk round a cycle that always moves, and one that moves half of the time.
        for (n, moves) in [(60, 1.0), (100, 0.5)] {
            let uniform = vec![(n as f64).sqrt().recip(); n];
            let apply =
                |x: &[f64], y: &mut [f64]| (0..n).for_each(|i| y[i] = x[i] + moves * (x[(i + 1) % n] - x[i]));
            let found = Arnoldi { deflated: &uniform, is_symmetric: false, noise: Noise(0) }
                .leading(2, apply)
                .unwrap();
            let modulus =
                (Complex::new(0.0, std::f64::consts::TAU / n as f64).exp() * moves + 1.0 - moves).modulus();
            assert!(
                found
                    .iter()
                    .all(|pair| (pair.value.modulus() - modulus).abs() < 1e-12 && pair.residual < 1e-11)
            );
        }
    }

    #[test]
    fn an_operator_of_rank_one_has_zeros() {
        assert_values(&leading(&[(0.0, 0.0); 50], 0, 3), &[(0.0, 0.0); 3]);
        assert_values(&leading(&[(0.3, 0.0)], 0, 5), &[(0.3, 0.0)]);
    }
}
