//! `swtree entropy`.

use super::model::{ModelArgs, only};
use super::output::{Context, fields};
use crate::Result;
use crate::analysis::{ShareBound, entropy_loss};
use crate::chain::Chain;
use crate::numeric::Figure;

/// Bound the share of the relative entropy that one step of a chain loses
///
/// On a tree the lower bound does not fall with the height, and so gives a mixing time of order log n.
/// --height all gives one that holds at every height, and --boundary any one that holds under every boundary of spins.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  swtree entropy -d 2 --height 30 -q 2 --beta 0.6
  swtree entropy -d 2 --height all -q 3 --beta 1.2 --boundary any
  swtree entropy --ising --lattice square:3 --beta 0.44 --chain wolff")]
pub(super) struct Args {
    /// As for `swtree gap`
    #[arg(long, default_value = "sw")]
    chain: Chain,
    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result<()> {
        let subject = only(self.model.subjects()?)?;
        let (name, found) = (subject.to_string(), entropy_loss(subject, &self.chain)?);
        let side = |figure: Figure, ShareBound { evidence, by, .. }| {
            Some(format!("{figure:.5} ({evidence}, by {by})"))
        };
        let text = fields([
            ("model", Some(name)),
            ("chain", Some(self.chain.to_string())),
            ("a step loses at least", side(Figure::AtLeast(found.lower.share), found.lower)),
            ("and at most", side(Figure::AtMost(found.upper.share), found.upper)),
            ("log-Sobolev constant", found.log_sobolev.map(|ends| format!("in {ends:.5} (certified)"))),
        ]);
        context.print(&found, &text)
    }
}
