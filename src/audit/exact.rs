//! The exact audit: a step's kernel, from every branch of its own code, checked in rationals.

use super::subject::show;
use super::suite::Selection;
use super::validity::wrong_energy;
use super::{Counterexample, Feature, Lattices, Test};
use crate::chain::{Chain, Step};
use crate::dense::Kernel;
use crate::error::ensure;
use crate::model::{Hamiltonian, Model, Models, Potts, Spin, search};
use crate::numeric::{Rational, Wide};
use crate::{Error, Result};

/// The most states and edges of a lattice, unless its size is asked for: every branch from every state is walked.
const LATTICE: (usize, usize) = (81, 8);

/// The options of an exact audit, which always checks validity, stationarity and ergodicity.
///
/// ```
/// use swtree::audit::ExactAudit;
/// use swtree::{Chain, SwendsenWang};
///
/// let audit = ExactAudit { reversible: true, chain: Some(Chain::Sw), cases: 20, ..ExactAudit::default() };
/// audit.assert_passes(|model| Ok(SwendsenWang(model)));
/// ```
#[derive(Clone, Debug)]
pub struct ExactAudit {
    /// Where the models come from. The default is multigraphs of at most 32 states and 8 edges.
    pub models: Models,
    /// How many to draw.
    pub cases: usize,
    /// Lattices in place of those models, at and around the critical β. Without sizes, those of at most 81 states
    /// and 8 edges.
    pub lattices: Option<Lattices>,
    /// Whether models are in the Ising convention, which leaves out those with a q other than 2.
    pub ising: bool,
    /// Each model of the paper's kind also comes with each of these, and with all.
    pub with: Vec<Feature>,
    /// The most vertices of a model.
    pub max_vertices: Option<usize>,
    /// The sampler's own energy function, to be checked on every state.
    pub energies: Option<fn(&Potts, &[Spin]) -> f64>,
    /// If not, the step must ignore its start: from every state, it must draw from the Gibbs law.
    pub starts: bool,
    /// Whether to require detailed balance.
    pub reversible: bool,
    /// A chain whose kernel is required, on the models where it is defined.
    pub chain: Option<Chain>,
    /// Fixes the models.
    pub seed: u64,
}

impl Default for ExactAudit {
    fn default() -> Self {
        let models = Models::graphs().max_states(32).max_edges(8);
        Self {
            models,
            cases: 100,
            lattices: None,
            ising: false,
            with: Vec::new(),
            max_vertices: None,
            energies: None,
            starts: true,
            reversible: false,
            chain: None,
            seed: 0,
        }
    }
}

impl ExactAudit {
    /// Checks the step that `build` makes for each model, and shrinks the first failure. `build` passes over
    /// a model by returning [`Error::Unsupported`].
    ///
    /// # Errors
    /// If the step cannot be enumerated, or every model is passed over.
    pub fn run<C>(&self, mut build: impl FnMut(Potts) -> Result<C>) -> Result<Option<Counterexample>>
    where
        C: Step<State = Vec<Spin>>,
    {
        let Self { lattices, ising, with, max_vertices, .. } = self;
        let selection = Selection {
            q: &[],
            pinned: true,
            lattices: lattices.as_ref(),
            ising: *ising,
            with,
            max_vertices: *max_vertices,
        };
        let (mut checked, mut refusal) = (0, "none was drawn that the options allow".to_string());
        let mut first_fault = |models: Vec<Model>| {
            for model in models {
                match self.check(&model, &mut build) {
                    Err(Error::Unsupported(why)) => refusal = why,
                    Ok(None) => checked += 1,
                    outcome => return outcome,
                }
            }
            Ok(None)
        };
        let found = if let Some(Lattices { sizes, .. }) = lattices {
            let is_tiny = |model: &Model| {
                model.spin_states().is_some_and(|states| states <= LATTICE.0)
                    && model.edges() <= LATTICE.1.into()
            };
            let is_wanted = |model: &Model| is_tiny(model) || !sizes.is_empty() && model.spins() == Ok(2);
            first_fault(selection.models()?.into_iter().filter(is_wanted).collect())?
        } else {
            let variants = |model: &Model| match *model.hamiltonian() == Hamiltonian::POTTS {
                _ if !selection.fits(model) || *ising && model.spins() != Ok(2) => Ok(Vec::new()),
                true => selection.variants(model, Some(model.graph()?.edges().len())),
                false => Ok(Vec::from_iter((!ising || model.is_ising()).then(|| model.clone()))),
            };
            let holds = |model: &Model| Ok(first_fault(variants(model)?)?.is_none());
            let smallest = search(self.models, self.cases, self.seed, holds)?;
            smallest.map_or(Ok(None), |model| first_fault(variants(&model)?))?
        };
        ensure!(found.is_some() || checked > 0, Unsupported, "the audit checked no model: {refusal}");
        Ok(found)
    }

    /// [`run`](Self::run), for use in a test.
    ///
    /// # Panics
    /// On a counterexample, which is printed with its model file, and on an error.
    #[track_caller]
    pub fn assert_passes<C: Step<State = Vec<Spin>>>(&self, build: impl FnMut(Potts) -> Result<C>) {
        match self.run(build) {
            Ok(None) => {}
            Ok(Some(found)) => panic!("the step fails the exact audit\n{found}\n\n{}", found.model.to_toml()),
            Err(error) => panic!("the step cannot be audited exactly: {error}"),
        }
    }

    /// Checks one model, such as an earlier counterexample.
    pub fn check<C>(
        &self,
        model: &Model,
        build: impl FnOnce(Potts) -> Result<C>,
    ) -> Result<Option<Counterexample>>
    where
        C: Step<State = Vec<Spin>>,
    {
        if let Some(chain) = &self.chain {
            ensure!(!chain.moves_edges(), Unsupported, "{chain} moves edge sets, and an audit sees spins");
        }
        let named =
            self.chain.as_ref().map(|chain| Kernel::<Rational>::of_chain(model, chain)).transpose()?;
        let potts = model.potts()?;
        let state = |index: usize| show(&potts, &potts.state(index));
        let fails = |test, expected: &str, seen| {
            Ok(Some(Counterexample { test, model: model.clone(), expected: expected.into(), seen }))
        };
        if let Some(energy) = self.energies {
            let states: Vec<_> = potts.states()?.collect();
            let reported: Vec<_> = states.iter().map(|spins| energy(&potts, spins)).collect();
            if let Some((expected, seen)) = wrong_energy(&potts, &states, &reported) {
                return fails(Test::Energy, &expected, seen);
            }
        }
        let kernel = match Kernel::<Rational>::of_step(&build(potts.clone())?, potts.states()?) {
            Err(Error::Invalid(why)) => {
                return fails(Test::Validity, "random choices alone take each state to a state", why);
            }
            kernel => kernel?,
        };
        let law = potts.law::<Rational>()?;
        if let Some(x) = kernel.unbalanced(&law) {
            let expected = format!("a step leaves state {} its probability {}", state(x), shown(&law[x]));
            return fails(Test::Stationarity, &expected, against(&kernel.push(&law)[x], &law[x]));
        }
        if let Some((x, y)) = kernel.pairs().find(|&(x, y)| !self.starts && *kernel.entry(x, y) != law[y]) {
            let expected = format!(
                "from {}, as from any start, {} has probability {}",
                state(x),
                state(y),
                shown(&law[y])
            );
            return fails(Test::Forgetting, &expected, against(kernel.entry(x, y), &law[y]));
        }
        if let Some((x, y)) = kernel.irreversible(&law).filter(|_| self.reversible) {
            let (there, back) = (&law[x] * kernel.entry(x, y), &law[y] * kernel.entry(y, x));
            let expected =
                format!("the flow from {} to {} is the flow back, {}", state(x), state(y), shown(&back));
            return fails(Test::Reversibility, &expected, against(&there, &back));
        }
        if let Some((chain, named)) = self.chain.as_ref().zip(named)
            && let Some((x, y)) = kernel.pairs().find(|&(x, y)| kernel.entry(x, y) != named.entry(x, y))
        {
            let p = shown(named.entry(x, y));
            let expected = format!("{chain} goes from {} to {} with probability {p}", state(x), state(y));
            return fails(Test::Kernel, &expected, against(kernel.entry(x, y), named.entry(x, y)));
        }
        match kernel.check_ergodic() {
            Err(Error::NotErgodic(why)) => {
                let seen = format!("{why} (a state's number is its free spins, read in base q)");
                fails(Test::Ergodicity, "the chain is irreducible and aperiodic", seen)
            }
            checked => checked.map(|()| None),
        }
    }
}

/// A fraction, or its first digits if it is long.
fn shown(value: &Rational) -> String {
    Some(value.to_string())
        .filter(|text| text.len() <= 20)
        .unwrap_or_else(|| format!("{:.6}", Wide::from(value)))
}

fn against(seen: &Rational, expected: &Rational) -> String {
    format!("{}, which is off by {}", shown(seen), shown(&(seen - expected)))
}
