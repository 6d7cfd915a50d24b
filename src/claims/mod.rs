//! The paper's claims, one a file, and the runner that checks them.
//!
//! The statements are this project's finite rendering of the paper's results, not quotations. A claim that
//! holds has held on the instances tried, which proves nothing about all trees.
//!
//! ```
//! use swtree::claims::{self, Effort, Verdict};
//!
//! let report = claims::find("tiling")?.run(&Effort::default())?;
//! assert_eq!(report.verdict, Verdict::Holds);
//! # Ok::<(), swtree::Error>(())
//! ```

mod block_gap;
mod broken;
mod cases;
mod claim;
mod comparisons;
#[cfg(test)]
mod degenerate;
mod entropy;
mod foundations;
mod ladder;
mod mixing;
mod outcome;
mod prelude;
mod report;
mod run;
mod samplers;
mod scope;
mod slow;
mod summary;
mod table;
mod theorem1;

pub use claim::{Claim, Verdict};
#[cfg(feature = "cli")]
pub(crate) use ladder::LEVELS_OFF;
pub use report::{Report, Witness};
pub use run::Effort;
pub use summary::{Finding, summary};
pub use table::table;

use crate::error::excerpt;
use crate::{Error, Result};

/// The claims under their headings, in the order of the proofs.
pub static CHAPTERS: &[(&str, &[&Claim])] = &[
    ("Foundations", foundations::CLAIMS),
    ("The proof of Theorem 1", theorem1::CLAIMS),
    ("Other comparisons", comparisons::CLAIMS),
    ("Entropy", entropy::CLAIMS),
    ("Mixing time and thresholds", mixing::CLAIMS),
    ("The slow boundary", slow::CLAIMS),
    ("The fast samplers", samplers::CLAIMS),
];

/// Every claim, in the order of the proofs.
pub fn all() -> impl Iterator<Item = &'static Claim> {
    CHAPTERS.iter().flat_map(|chapter| chapter.1.iter().copied())
}

/// The claim called `id`.
pub fn find(id: &str) -> Result<&'static Claim> {
    let unknown =
        || Error::Invalid(format!("unknown claim {:?}; `swtree check --list` names them all", excerpt(id)));
    all().find(|claim| claim.id.eq_ignore_ascii_case(id.trim())).ok_or_else(unknown)
}
