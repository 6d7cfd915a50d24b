//! The options of the statistical audit, and the models that they stand for.

use super::auditee::RequestForm;
use super::subject::AuditedModel;
use super::suite::Selection;
use super::{Feature, Lattices};
use crate::chain::Chain;
use crate::error::ensure;
use crate::model::Model;
use crate::stats::Alpha;
use crate::{Error, Result, limits, parallel, progress};

/// The options of a statistical audit. `docs/audit.md` describes the tests.
#[derive(Clone, Debug, PartialEq)]
pub struct Audit {
    /// The models to use. If there are none, the built-in ones are. `q`, `pinned`, `lattices`, `ising`, `with` and
    /// `max_vertices` choose among those, and a model that is given must not contradict them.
    pub models: Vec<Model>,
    /// The only values of q to ask for. If there are none, any may be.
    pub q: Vec<usize>,
    /// Whether models may have pinned vertices.
    pub pinned: bool,
    /// The only lattices to ask for, in place of the built-in graphs.
    pub lattices: Option<Lattices>,
    /// Whether models are in the Ising convention.
    pub ising: bool,
    /// What the built-in models may have beyond the paper's.
    pub with: Vec<Feature>,
    /// The most vertices of a model.
    pub max_vertices: Option<usize>,
    /// Whether the sampler reports the energy of each state, which is then checked.
    pub energies: bool,
    /// Whether the sampler takes starts. If not, it is asked for independent samples, and each counts as a step.
    pub starts: bool,
    /// Whether to require detailed balance.
    pub reversible: bool,
    /// A chain whose kernel is required.
    pub chain: Option<Chain>,
    /// The steps within which a start must be forgotten on the small, warm models. On the others, they
    /// must do as much as 20 steps of a plain chain. A sampler that takes no start is told to take this many.
    pub mix_steps: usize,
    /// The most steps to spend on the verdict. The default is about 2.2 million on graphs and 0.4 million on
    /// lattices. It is less on large models, and more for a slow or suspect sampler. Any budget is passed for one
    /// that has not been seen to move.
    pub budget: Option<usize>,
    /// The false-alarm rate.
    pub alpha: Alpha,
    /// Fixes every request.
    pub seed: u64,
}

impl Default for Audit {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            q: Vec::new(),
            pinned: true,
            lattices: None,
            ising: false,
            with: Vec::new(),
            max_vertices: None,
            energies: false,
            starts: true,
            reversible: false,
            chain: None,
            mix_steps: 200,
            budget: None,
            alpha: Alpha::RUN,
            seed: 0,
        }
    }
}

impl Audit {
    /// Checks the options, and prepares the models, smallest first. With them come the built-in models that were left
    /// out, as no exact sampler reaches them.
    pub(super) fn subjects(&self) -> Result<(Vec<AuditedModel>, Vec<Model>)> {
        self.check()?;
        let Self { q, pinned, lattices, ising, with, max_vertices, .. } = self;
        let selection = Selection {
            q,
            pinned: *pinned,
            lattices: lattices.as_ref(),
            ising: *ising,
            with,
            max_vertices: *max_vertices,
        };
        self.models.iter().try_for_each(|model| selection.admit(model))?;
        let models = if self.models.is_empty() { &selection.models()? } else { &self.models };
        progress::report(|| format!("audit: preparing exact samplers for {} models", models.len()));
        let (mut subjects, mut unreached, mut refusal) = (Vec::new(), Vec::new(), None);
        for (model, subject) in models.iter().zip(parallel::map(models.iter(), AuditedModel::new)) {
            match subject {
                Err(why @ Error::TooLarge(_)) if self.models.is_empty() => {
                    unreached.push(model.clone());
                    refusal = refusal.or(Some(why.within(model)));
                }
                subject => subjects.push(subject?),
            }
        }
        // A size that was asked for is never dropped whole.
        let is_lost =
            |model: &Model| subjects.iter().all(|subject| subject.model.lattice() != model.lattice());
        if let Some(refusal) = refusal.filter(|_| unreached.iter().any(is_lost)) {
            return Err(refusal);
        }
        subjects
            .sort_by_key(|subject| (subject.size(), subject.potts.graph().free().len(), subject.potts.q()));
        Ok((subjects, unreached))
    }

    fn check(&self) -> Result<()> {
        let (least, most) = limits::AUDIT_BUDGET;
        ensure!(
            self.budget.is_none_or(|budget| (least..=most).contains(&budget)),
            Invalid,
            "the budget must lie between {least} and {most} steps"
        );
        ensure!(
            (1..=limits::MIX_STEPS).contains(&self.mix_steps),
            Invalid,
            "the steps to forget a start must lie between 1 and {}",
            limits::MIX_STEPS
        );
        if let Some(chain) = &self.chain {
            ensure!(!chain.moves_edges(), Unsupported, "{chain} moves edge sets, and an audit sees spins");
        }
        ensure!(
            self.starts || !self.reversible && self.chain.is_none(),
            Invalid,
            "a sampler that takes no start has no moves to test for detailed balance or against a kernel"
        );
        ensure!(
            self.models.windows(2).all(|pair| pair[0].is_ising() == pair[1].is_ising()),
            Invalid,
            "some of the models are in the Ising convention and some are not; a sampler speaks one"
        );
        Ok(())
    }

    /// What every request holds: a key that one model needs comes with all.
    pub(super) fn form(&self, subjects: &[AuditedModel]) -> RequestForm {
        let is_used = |feature: &Feature| {
            self.with.contains(feature)
                || !self.models.is_empty() && subjects.iter().any(|it| feature.is_in(&it.potts))
        };
        let with = Feature::ALL.into_iter().filter(is_used).collect();
        RequestForm { with, energies: self.energies, burn_in: (!self.starts).then_some(self.mix_steps) }
    }
}
