//! The questions that users ask, and the choice of method for each.

mod embedding;
mod gap;
mod mixing;
mod solve;
mod spatial;
mod spectrum;
mod thresholds;
mod worst;

pub use embedding::{Crossings, Embedding, EmbeddingReport, SlowBoundary};
pub(crate) use gap::{Advance, External};
pub use gap::{
    Answer, Baseline, Boundaries, Change, Comparison, Family, Gap, Method, PerSweep, Proof, Question,
    Ranking, Rerun, Route, Side, SlowestBoundary, Subject, bracket_gap, estimate_gap, gap, slowest_boundary,
    uniform_gap,
};
pub(crate) use gap::{delta, proved_by_percolation, sw_from_below};
pub(crate) use mixing::{Counts, from_meetings, from_slow_mode, heat_bath_meetings};
pub use mixing::{Curve, Mixing, MixingQuestion, MixingReport, mixing_time};
pub use solve::{Solution, SolveMethod, Statistics, covariance, mean, solve};
pub use spatial::{SpatialMixing, spatial_mixing};
pub use spectrum::{Mode, Spectrum, spectrum};
pub use thresholds::Thresholds;
pub(crate) use worst::worst_boundary;
