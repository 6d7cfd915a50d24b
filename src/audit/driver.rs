//! Runs a sampler on one model, for those who measure it rather than test it.

use super::Auditee;
use super::client::Client;
use super::validity::invalid;
use crate::model::{Model, Potts, Spin};
use crate::random::Seed;
use crate::{Error, Result};

/// Makes requests of a sampler as an audit would: in batches, each with fresh seeds, in the model's convention.
pub struct Driver<'a> {
    client: Client<'a>,
    potts: Potts,
}

impl<'a> Driver<'a> {
    /// Builds the model. `seed` fixes the seeds of the requests.
    pub fn new(sampler: &'a mut dyn Auditee, model: &Model, seed: impl Into<Seed>) -> Result<Self> {
        Ok(Self { client: Client::new(sampler, seed.into()), potts: model.potts()? })
    }

    /// The state `steps` steps after each of `starts`.
    ///
    /// # Errors
    /// [`Error::Sampler`] if the sampler breaks the protocol, moves a pin, or gives a spin out of range.
    pub fn advance(&mut self, steps: usize, starts: &[Vec<Spin>]) -> Result<Vec<Vec<Spin>>> {
        let mut ends = Vec::with_capacity(starts.len());
        for batch in starts.chunks(self.client.capacity(&self.potts, steps)) {
            ends.append(&mut self.client.exchange(&self.potts, steps, batch)?.0);
        }
        match ends.iter().find_map(|end| invalid(&self.potts, end)) {
            Some((expected, seen, _)) => Err(Error::Sampler(format!("{expected}, but the sampler's {seen}"))),
            None => Ok(ends),
        }
    }
}
