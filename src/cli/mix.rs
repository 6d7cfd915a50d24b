//! `swtree mix`: mixing times.

use serde_json::json;

use super::model::ModelArgs;
use super::output::{Context, fields, whole};
use crate::analysis::explained_mixing_time;
use crate::{Chain, Result};

/// Find or bound the mixing time of a chain
///
/// The mixing time is the least t at which every start is within 1/4 of the law in total variation.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  swtree mix -d 2 --height 2 -q 2 --beta 1.2 --chain sw
  swtree mix -d 2 --height 100 -q 3 --beta 2 --boundary free
  swtree mix -d 2 --height 8 -q 2 --p 3/5 --boundary wired --chain rc-heat-bath")]
pub(super) struct Args {
    /// The chain, as for `gap`
    #[arg(long, default_value = "sw")]
    chain: Chain,
    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result<()> {
        let model = self.model.model()?;
        let (time, note) = explained_mixing_time(&model, &self.chain, context.seed)?;
        let bounded = time.steps().is_none();
        let json = json!({
            "mixing_time": time.steps().map(whole),
            "lower": whole(&time.lower),
            "upper": time.upper.as_ref().map(whole),
            "evidence": time.evidence,
        "note": note,
        });
        let text = fields([
            ("model", Some(model.to_string())),
            ("chain", Some(self.chain.to_string())),
            ("mixing time", time.steps().map(ToString::to_string)),
            ("at least", bounded.then(|| time.lower.to_string())),
            (
                "at most",
                bounded.then(|| time.upper.as_ref().map_or("no bound in reach".into(), ToString::to_string)),
            ),
            ("evidence", Some(time.evidence.to_string())),
            ("note", note),
        ]);
        context.print(&json, &text)
    }
}
