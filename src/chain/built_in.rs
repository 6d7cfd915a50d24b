//! What a built-in chain declares about itself, so that no other code needs to know it by name.

use super::Step;
use crate::Result;
use crate::model::Model;
use crate::numeric::Rational;

/// Where a chain's eigenvalues lie, on every model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Eigenvalues {
    /// In [0, 1]: the chain is reversible and positive semidefinite.
    Positive,
    /// In [−1, 1]: it is reversible.
    Real,
    /// Anywhere in the unit disc.
    Complex,
}

/// How many steps make a sweep, in which each free vertex or edge is updated once on average.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sweep {
    /// This many, whatever the state.
    Steps(Rational),
    /// The free vertices over the mean size of the cluster of a uniform one, which depends on the law.
    /// [`steps_per_sweep`](crate::dense::steps_per_sweep) computes it.
    Clusters,
}

/// A family of built-in chains. Implement this and [`Step`] in a file, and add the type to the list in `list.rs`.
/// It then has a name, a sampler, a kernel, a gap and a mixing time, and the foundations' claims check it.
pub(crate) trait BuiltIn: Step + Sized {
    /// What tells the family's chains apart, such as their blocks; `()` if there is one chain.
    type Parameter;
    /// The law that it keeps: `Potts` or `RandomCluster`.
    type Law;

    /// Its names, as a message lists them.
    const NAMES: &[&str];
    const EIGENVALUES: Eigenvalues;

    /// The parameter of the chain, if it is of this family, whose name has these words between its colons.
    fn parse(words: &[&str]) -> Option<Self::Parameter>;

    fn name(_: &Self::Parameter) -> String {
        Self::NAMES[0].into()
    }

    /// Refuses a model that has the law and still does not suit the chain. It builds no complete tree.
    fn check(_: &Self::Parameter, _: &Model) -> Result<()> {
        Ok(())
    }

    fn sweep(_: &Self::Parameter, _: &Model) -> Result<Sweep> {
        Ok(Sweep::Steps(Rational::ONE))
    }

    fn build(parameter: &Self::Parameter, law: Self::Law) -> Result<Self>;
}
