//! `--matrix`: a chain of one's own, in place of a model.

use std::path::Path;

use super::model::ModelArgs;
use crate::Result;
use crate::dense::FiniteChain;
use crate::error::ensure;

pub(super) const HELP: &str =
    "In place of a model and a chain: a transition matrix, as .npy or as rows of text";

pub(super) fn load(path: &Path, model: &ModelArgs) -> Result<FiniteChain> {
    ensure!(!model.is_given(), Invalid, "give --matrix or a model, not both");
    FiniteChain::load(path)
}
