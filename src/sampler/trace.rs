//! A run of a sampler, kept as arrays.

use std::io;

use serde::Serialize;

use super::{ExactSampler, Observation, Sampler};
use crate::error::ensure;
use crate::files::npz::write_npy;
use crate::model::{Model, Spin};
use crate::numeric::Natural;
use crate::random::Seed;
use crate::{Result, limits, parallel, progress};

/// The most spins that a signed byte can number from 0.
const NARROW_SPINS: usize = 128;
/// Spins of the exact samples that are drawn together: 8 MiB, before they are narrowed.
const BATCH_SPINS: usize = 1 << 20;

/// What [`Sampler::record`] saw. Each array but `steps` has an entry for each recorded step and replica, the replica
/// running fastest. An array that the chain does not have is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The recorded steps, counted from the call. The first is 0.
    pub steps: Vec<u64>,
    /// The number of replicas.
    pub replicas: usize,
    /// Of a chain on spins, the edges whose ends agree.
    pub agreeing_edges: Vec<u64>,
    /// The free vertices with spin 0, which is −1 in the Ising convention.
    pub spin0_vertices: Vec<u64>,
    /// The spin of the first free vertex, from 0 to q − 1.
    pub root_spin: Vec<u64>,
    /// H, in the model's convention.
    pub energy: Vec<f64>,
    /// Of a chain on edge sets, the open edges.
    pub open_edges: Vec<u64>,
    /// The whole states, if they were asked for.
    pub states: Option<States>,
    /// The sampler's [note](Sampler::note).
    pub note: Option<String>,
}

/// Whole states, a row each, as other programs expect them: the spin of every vertex, as ±1 in the Ising convention and
/// otherwise from 0; or for each edge 1 if it is open and 0 if not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct States {
    /// The entries of a row.
    pub width: usize,
    /// The rows, end to end.
    pub values: Values,
}

/// Numbers in a type that is just wide enough.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Values {
    /// Of edge sets, and of spins for q up to 128.
    Narrow(Vec<i8>),
    /// Of spins for any larger q.
    Wide(Vec<i32>),
}

impl States {
    /// No rows yet. Refuses if the replicas of `sampler`, so many `times` over, would not fit in memory.
    pub(crate) fn with_room(sampler: &Sampler, times: u64) -> Result<Self> {
        let model = sampler.model();
        let (width, q) =
            if sampler.moves_edges() { (model.edges(), 2) } else { (model.vertices(), model.spins()?) };
        Self::of_size(width, q, Natural::from(times) * sampler.replicas())
    }

    fn of_size(width: Natural, q: usize, rows: Natural) -> Result<Self> {
        let (count, bytes) = (&width * rows, if q <= NARROW_SPINS { 1u8 } else { 4 });
        // Half is left for the sampler, and one state at a time is written out in full.
        ensure!(
            &count * bytes <= (limits::MEMORY / 2).into() && width <= (limits::MEMORY / 32).into(),
            TooLarge,
            "the states would take over {} GiB; keep fewer of them",
            limits::MEMORY >> 31
        );
        let count = count.try_into().unwrap_or(0);
        let values = if q <= NARROW_SPINS {
            Values::Narrow(Vec::with_capacity(count))
        } else {
            Values::Wide(Vec::with_capacity(count))
        };
        Ok(Self { width: width.try_into().unwrap_or(0), values })
    }

    /// Adds the present state of each replica.
    pub(crate) fn push(&mut self, sampler: &Sampler) {
        for replica in 0..sampler.replicas() {
            self.push_spins(sampler.model(), &sampler.state(replica).unwrap_or_default());
            self.extend(sampler.open(replica).into_iter().flatten().map(i32::from));
        }
    }

    fn push_spins(&mut self, model: &Model, spins: &[Spin]) {
        let is_ising = model.is_ising();
        self.extend(spins.iter().map(|&spin| if is_ising { 2 * spin as i32 - 1 } else { spin as i32 }));
    }

    fn extend(&mut self, row: impl Iterator<Item = i32>) {
        match &mut self.values {
            Values::Narrow(values) => values.extend(row.map(|value| value as i8)),
            Values::Wide(values) => values.extend(row),
        }
    }

    /// The bytes of a NumPy `.npy` file with these rows.
    pub fn to_npy(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        // A vector takes all that is written to it.
        _ = self.write_npy(&mut bytes);
        bytes
    }

    pub(crate) fn write_npy(&self, sink: &mut dyn io::Write) -> io::Result<()> {
        match &self.values {
            Values::Narrow(values) => {
                write_npy(sink, &[values.len() / self.width, self.width], values.iter().copied())
            }
            Values::Wide(values) => {
                write_npy(sink, &[values.len() / self.width, self.width], values.iter().copied())
            }
        }
    }

    /// A line for each row, with spaces between its entries.
    pub fn to_text(&self) -> String {
        let mut bytes = Vec::new();
        _ = self.write_text(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(crate) fn write_text(&self, sink: &mut dyn io::Write) -> io::Result<()> {
        let mut write = |value: i32, place: usize| {
            write!(sink, "{value}{}", if place.is_multiple_of(self.width) { '\n' } else { ' ' })
        };
        match &self.values {
            Values::Narrow(values) => {
                values.iter().zip(1..).try_for_each(|(&value, at)| write(value.into(), at))
            }
            Values::Wide(values) => values.iter().zip(1..).try_for_each(|(&value, at)| write(value, at)),
        }
    }
}

impl ExactSampler {
    /// The same [`samples`](Self::samples), as one array.
    ///
    /// # Errors
    /// If they would not fit in memory.
    pub fn record(&self, count: usize, seed: impl Into<Seed>) -> Result<States> {
        let (model, seed) = (self.model(), seed.into());
        let mut states = States::of_size(model.vertices(), model.spins()?, count.into())?;
        // A batch at a time, since a `Spin` takes eight bytes.
        let batch = (BATCH_SPINS / states.width).max(4 * parallel::threads());
        for first in (0..count).step_by(batch) {
            progress::report(|| format!("sample {first} of {count}"));
            let drawn = self.numbered(first..count.min(first + batch), seed);
            drawn.iter().for_each(|spins| states.push_spins(model, spins));
        }
        Ok(states)
    }
}

impl Sampler {
    /// Records the present, and then every `every`-th of the next `steps` steps; the whole states too, `with_states`.
    /// It stops at the last step that it records.
    ///
    /// ```
    /// use swtree::model::{Hamiltonian, Lattice};
    /// use swtree::{Chain, Coupling, Model, Sampler, Start};
    ///
    /// let torus = Model::new(2, Coupling::from_beta(0.44)?, "square:8".parse::<Lattice>()?)?;
    /// let mut sampler = Sampler::new(&torus.with_hamiltonian(Hamiltonian::ISING)?, &Chain::Wolff, 3, Start::Mono, 0)?;
    /// let trace = sampler.record(100, 10, true)?;
    /// assert_eq!((trace.steps.len(), trace.energy.len(), trace.energy[0]), (11, 33, -128.0));
    /// assert_eq!(trace.states.unwrap().width, 64);
    /// # Ok::<(), swtree::Error>(())
    /// ```
    ///
    /// # Errors
    /// Before any step, if `every` is 0 or the record would not fit in memory.
    pub fn record(&mut self, steps: u64, every: u64, with_states: bool) -> Result<Trace> {
        ensure!(every >= 1, Invalid, "every must be at least 1");
        let (times, most) = ((steps / every).saturating_add(1), limits::MEMORY / 64);
        ensure!(
            times <= (most / self.replicas()) as u64,
            TooLarge,
            "a record has at most {most} rows, one for each step and replica; keep fewer"
        );
        let states = with_states.then(|| States::with_room(self, times)).transpose()?;
        let mut trace = Trace {
            replicas: self.replicas(),
            states,
            note: self.note().map(Into::into),
            ..Trace::default()
        };
        let between_reports = self.steps_between_reports().div_ceil(every);
        for time in 0..times {
            if time > 0 {
                self.advance(every);
            }
            if time.is_multiple_of(between_reports) {
                progress::report(|| format!("step {} of {steps}", time * every));
            }
            trace.steps.push(time * every);
            trace.add(self);
        }
        Ok(trace)
    }
}

impl Trace {
    fn add(&mut self, sampler: &mut Sampler) {
        for seen in sampler.observe() {
            match *seen {
                Observation::Spins { agreeing_edges, spin0_vertices, root_spin } => {
                    self.agreeing_edges.push(agreeing_edges);
                    self.spin0_vertices.push(spin0_vertices);
                    self.root_spin.push(root_spin as u64);
                }
                Observation::Edges { open_edges } => self.open_edges.push(open_edges),
            }
        }
        self.energy.extend_from_slice(sampler.energies());
        self.states.iter_mut().for_each(|states| states.push(sampler));
    }
}
