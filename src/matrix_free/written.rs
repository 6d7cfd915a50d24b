//! The kernel written out: the last resort, for few states that no other operator suits.

use super::operator::{Cost, Operator, Representation};
use crate::chain::Chain;
use crate::dense::{Kernel, law_of};
use crate::model::Model;
use crate::numeric::{Wide, multiply};
use crate::{Result, limits};

#[derive(Debug)]
pub(super) struct ExplicitMatrix {
    model: Model,
    chain: Chain,
    states: usize,
    /// The exclusive or with this renames the states, as for the other operators of the model.
    origin: usize,
}

impl ExplicitMatrix {
    pub fn new(model: &Model, chain: &Chain, origin: usize) -> Option<Self> {
        let states = chain.state_count(model).filter(|&states| states <= limits::DENSE_STATES)?;
        Some(Self { model: model.clone(), chain: chain.clone(), states, origin })
    }
}

impl Representation for ExplicitMatrix {
    fn cost(&self) -> Cost {
        let entries = (self.states * self.states) as f64;
        // The second keeps this a last resort, so that where it can, Lanczos stays a witness of its own.
        Cost { bytes: 24.0 * entries, seconds: 1.0 + 1e-7 * entries }
    }

    fn operator(&self) -> Result<Operator<'_>> {
        let (kernel, law) =
            (Kernel::<Wide>::of_chain(&self.model, &self.chain)?, law_of(&self.model, &self.chain)?);
        let roots: Vec<_> = law.iter().copied().map(Wide::sqrt).collect();
        let entries: Vec<_> =
            kernel.pairs().map(|(x, y)| (*kernel.entry(x, y) * roots[x] / roots[y]).to_f64()).collect();
        Ok(Operator::new(law.into_iter().map(Wide::ln).collect(), move |x, image| {
            multiply(&entries, x, image)
        }))
    }

    fn in_order(&self, vector: Vec<f64>) -> Vec<f64> {
        (0..self.states).map(|state| vector[state ^ self.origin]).collect()
    }
}
