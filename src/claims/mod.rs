//! The paper's claims, one a file, and the runner that checks them.
//!
//! The statements are this project's finite rendering of the paper's results, not quotations. A claim that
//! holds has held on the instances tried, which proves nothing about all trees. Only a claim's
//! certificates do, or a proof that the manual writes out. [`check`] runs many claims, and
//! [`Claim`] shows how to write one of your own.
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
mod check;
mod claim;
mod comparisons;
#[cfg(test)]
mod degenerate;
mod entropy;
mod foundations;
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
mod text;
mod theorem1;

pub use cases::plain as cases_of;
pub use check::{Entry, Run, check};
pub use claim::{Chance, Claim, Control, Verdict};
pub use outcome::{Outcome, every, just_past};
pub use report::{Report, Witness};
pub use run::Effort;
#[cfg(feature = "cli")]
pub(crate) use summary::results;
pub use summary::{Finding, summary};
pub use table::table;
#[cfg(feature = "cli")]
pub(crate) use text::Tone;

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
    let unknown = || Error::Invalid(format!("unknown claim {:?}", excerpt(id)));
    all().find(|claim| claim.id.eq_ignore_ascii_case(id.trim())).ok_or_else(unknown)
}

/// The claims called `ids`, each once and in the order of the proofs; all of them if there is no id.
pub fn select(ids: &[&str]) -> Result<Vec<&'static Claim>> {
    let named = ids.iter().map(|id| find(id)).collect::<Result<Vec<_>>>()?;
    Ok(all().filter(|claim| named.is_empty() || named.iter().any(|named| named.id == claim.id)).collect())
}
