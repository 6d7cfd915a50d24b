//! The questions that users ask, and the choice of method for each.

mod embedding;
mod entropy;
mod gap;
mod mixing;
mod solve;
mod spatial;
mod spectrum;
mod thresholds;
mod worst;

pub use embedding::{Crossings, Embedding, EmbeddingReport, SlowBoundary};
pub(crate) use embedding::{FixedP, largest_cluster};
pub use entropy::{EntropyLoss, ShareBound, entropy_loss};
pub(crate) use entropy::{
    along_slowest_mode, factorisation, fits_doubles, least_even_odd_share, least_share, least_sw_share,
    log_sobolev, share, share_on,
};
pub(crate) use gap::{Advance, External};
pub use gap::{
    Answer, Baseline, Boundaries, Change, Comparison, Family, Gap, Method, PerSweep, Proof, Question,
    Ranking, Rerun, Route, Side, SlowestBoundary, Subject, bracket_gap, estimate_gap, gap, slowest_boundary,
    uniform_gap,
};
pub(crate) use gap::{delta, from_above, proved_by_percolation, sw_from_below};
pub(crate) use mixing::{Bound, Leaf, arrivals, from_distance, from_share, from_slow_mode};
pub use mixing::{Curve, Mixing, MixingQuestion, MixingReport, mixing_time};
pub use solve::{Solution, SolveMethod, Statistics, covariance, mean, solve};
pub use spatial::{SpatialMixing, spatial_mixing};
pub use spectrum::{Mode, Spectrum, spectrum};
pub use thresholds::Thresholds;
pub(crate) use worst::worst_boundary;
