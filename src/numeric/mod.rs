//! Numbers: exact rationals, floats that cannot overflow, and enclosures. Nothing here knows of spins.

/// Writes the four operators, by value and by reference, from methods that take references.
macro_rules! operators {
    ([$($generics:tt)*] $type:ty) => {
        operators!(@one [$($generics)*] $type, Add, add, plus);
        operators!(@one [$($generics)*] $type, Sub, sub, minus);
        operators!(@one [$($generics)*] $type, Mul, mul, times);
        operators!(@one [$($generics)*] $type, Div, div, over);
    };
    (@one [$($generics:tt)*] $type:ty, $trait:ident, $method:ident, $by:ident) => {
        impl<$($generics)*> std::ops::$trait for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.$by(&other)
            }
        }
        impl<$($generics)*> std::ops::$trait<&$type> for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: &Self) -> Self {
                self.$by(other)
            }
        }
    };
}

mod arnoldi;
mod ball;
mod cholesky;
mod decimal;
mod eigen;
mod entropy;
mod extremes;
mod figure;
mod interval;
mod lanczos;
mod matrix_ball;
mod noise;
mod pencil;
mod product;
mod pseudospectrum;
mod rational;
mod schur;
mod semidefinite;
pub(crate) mod serial;
mod symmetric;
mod vectors;
mod weight;
mod wide;

pub(crate) use arnoldi::{Arnoldi, Eigenpair, error_from_shift};
pub(crate) use ball::{Ball, Enclosure, PRECISIONS, Refinable, refine};
pub(crate) use cholesky::{Cholesky, roundings};
pub use dashu::integer::UBig as Natural;
pub(crate) use eigen::{jittered, symmetric_eigen};
pub(crate) use entropy::{Channel, Contraction, entropy, entropy_noise, tilts};
pub(crate) use extremes::{larger, smaller};
pub(crate) use figure::Figure;
pub use interval::Interval;
pub(crate) use lanczos::{Lanczos, Ritz};
pub(crate) use matrix_ball::MatrixBall;
pub(crate) use noise::Noise;
pub(crate) use pencil::least_ratio;
pub(crate) use product::Product;
pub(crate) use pseudospectrum::Pseudospectrum;
pub use rational::{Rational, ratio};
pub(crate) use rational::{exp_to_double, parse_rational};
pub(crate) use semidefinite::{common_denominator, is_semidefinite};
pub(crate) use symmetric::Symmetric;
pub(crate) use vectors::{GRAIN, ROWS_A_TASK, dot, multiply, stretches, sweep, vectorised};
pub use weight::{Constant, Weight};
pub(crate) use weight::{powers, product, sum};
pub use wide::Wide;

/// A double above this keeps all its digits after a product with a rounding error, for underflow is some 28 decades off.
pub(crate) const CLEAR_OF_UNDERFLOW: f64 = 1e-280;
