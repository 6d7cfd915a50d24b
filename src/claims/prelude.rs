//! The vocabulary that every claim is written in.

pub(super) use proptest::prelude::{Just, Strategy, prop_oneof};

pub(super) use super::cases::*;
pub(super) use super::claim::{Chance, Claim};
pub(super) use super::outcome::{Outcome, assume, every, just_past, largest, largest_enclosed};
pub(super) use crate::chain::Chain;
pub(super) use crate::dense::{Kernel, gap_of, law_of, pvm};
pub(super) use crate::model::{Blocks, Boundary, Case, Model, Models};
pub(super) use crate::numeric::{Interval, Rational, Weight, Wide, ratio, sum};
pub(super) use crate::{Evidence, Result};
