//! The systematic-scan Gibbs sampler.

use super::Step;
use super::built_in::{BuiltIn, Eigenvalues};
use crate::Result;
use crate::model::{Potts, Spin};
use crate::numeric::Weight;
use crate::random::Source;

/// Redraw each free vertex from μ given the rest, in the order of their numbers. It is not reversible.
#[derive(Clone, Debug)]
pub struct Scan(pub Potts);

impl BuiltIn for Scan {
    type Parameter = ();
    type Law = Potts;

    const NAMES: &[&str] = &["scan"];
    const EIGENVALUES: Eigenvalues = Eigenvalues::Complex;

    fn parse(words: &[&str]) -> Option<()> {
        (words == Self::NAMES).then_some(())
    }

    fn build((): &(), law: Potts) -> Result<Self> {
        Ok(Self(law))
    }
}

impl Step for Scan {
    type State = Vec<Spin>;

    fn step<S: Source>(&self, spins: &mut Vec<Spin>, source: &mut S) {
        self.0.graph().check_state(spins);
        let mut weights = vec![S::Weight::zero(); self.0.q()];
        for &u in self.0.graph().free() {
            self.0.conditional(u, spins, &mut weights);
            spins[u] = source.weighted(&weights);
        }
    }
}
