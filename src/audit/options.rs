//! The options of the statistical audit, and the models that they stand for.

use std::time::Duration;

use super::auditee::RequestForm;
use super::subject::AuditedModel;
use super::suite::Selection;
use super::{Feature, Lattices, Test};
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
    /// Tests to leave out, such as forgetting for a sampler that conserves something.
    pub skip: Vec<Test>,
    /// The steps that do as much to forget a start as 20 updates of one site, or of one cluster. A sampler that takes
    /// no start is told to take this many.
    pub mix_steps: usize,
    /// The most steps to spend on the verdict. The default is about 2 million on graphs and 0.5 million on
    /// lattices. It is less on large models, and more for a slow or suspect sampler. Any budget is passed for one
    /// that has not been seen to move.
    pub budget: Option<usize>,
    /// After this time no request is made, and what has been seen is judged. See [`Report::budget`](super::Report::budget).
    pub max_time: Option<Duration>,
    /// The runs of every request, for a sampler that is compiled for one shape.
    pub runs: Option<usize>,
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
            skip: Vec::new(),
            mix_steps: 200,
            budget: None,
            max_time: None,
            runs: None,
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
        let vertices = subjects.iter().map(|subject| subject.potts.graph().vertices()).max().unwrap_or(0);
        let most = limits::AUDIT_REQUEST;
        ensure!(
            self.runs.unwrap_or(1) * vertices <= most,
            TooLarge,
            "the runs of a request hold at most {most} spins"
        );
        subjects
            .sort_by_key(|subject| (subject.size(), subject.potts.graph().free().len(), subject.potts.q()));
        Ok((subjects, unreached))
    }

    fn check(&self) -> Result<()> {
        for (what, count, most) in [
            ("the steps of the budget", self.budget, limits::AUDIT_BUDGET),
            ("the steps to forget a start", Some(self.mix_steps), limits::MIX_STEPS),
            ("the runs of a request", self.runs, limits::AUDIT_RUNS),
        ] {
            ensure!(
                count.is_none_or(|count| (1..=most).contains(&count)),
                Invalid,
                "{what} must lie between 1 and {most}"
            );
        }
        ensure!(
            !self.skip.contains(&Test::Validity),
            Invalid,
            "validity cannot be skipped: the other tests need states"
        );
        let is_left = self.tests().iter().any(|&test| test >= Test::Independence);
        ensure!(is_left, Invalid, "every test that makes runs is skipped");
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

    /// Those that are asked for, and not skipped.
    pub(super) fn tests(&self) -> Vec<Test> {
        let tests = [
            (Test::Validity, true),
            (Test::Energy, self.energies),
            (Test::Independence, true),
            (Test::Stationarity, true),
            (Test::Reversibility, self.reversible),
            (Test::Kernel, self.chain.is_some()),
            (Test::Forgetting, self.starts),
        ];
        tests
            .into_iter()
            .filter(|(test, is_asked)| *is_asked && !self.skip.contains(test))
            .map(|it| it.0)
            .collect()
    }

    /// This audit, with no other test that makes runs.
    pub(super) fn only(&self, test: Test) -> Self {
        let others = self.tests().into_iter().filter(|&other| other != test && other >= Test::Independence);
        Self { skip: self.skip.iter().copied().chain(others).collect(), ..self.clone() }
    }

    /// What every request holds: a key that one model needs comes with all.
    pub(super) fn form(&self, subjects: &[AuditedModel]) -> RequestForm {
        let is_used = |feature: &Feature| {
            self.with.contains(feature)
                || !self.models.is_empty() && subjects.iter().any(|it| feature.is_in(&it.potts))
        };
        let with = Feature::ALL.into_iter().filter(is_used).collect();
        let (energies, burn_in) =
            (self.tests().contains(&Test::Energy), (!self.starts).then_some(self.mix_steps));
        RequestForm { with, energies, burn_in, runs: self.runs }
    }
}
