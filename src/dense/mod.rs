//! Whole kernels and their spectra, for chains small enough to list or to apply.

mod finite;
mod formula;
mod gap;
mod green;
mod joint;
mod kernel;
mod mixing;
mod modulus;
mod spatial;

pub use finite::FiniteChain;
pub(crate) use formula::law_of;
pub use formula::steps_per_sweep;
pub(crate) use gap::gap_of;
pub use joint::Joint;
pub use kernel::Kernel;
pub use mixing::MixingTime;
pub(crate) use mixing::{Goal, Powers, mixing_time_of};
pub(crate) use modulus::{NumericalGap, numerical_gap_of};
pub(crate) use spatial::{Conditioned, level_joints, pvm, vertex_joints};
