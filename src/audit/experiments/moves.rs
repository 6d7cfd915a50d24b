//! Counts of the moves on a small model, and the tests of detailed balance and of a named kernel.

use nalgebra::DMatrix;

use super::{Batch, Experiment, Pools};
use crate::Result;
use crate::audit::Test;
use crate::audit::client::{Client, Fault, Tested, chance, count, share};
use crate::audit::subject::AuditedModel;
use crate::chain::Chain;
use crate::model::Spin;
use crate::random::Source;
use crate::stats::{Bet, multinomial};

/// How often runs of one length led from each state to each other.
pub(in crate::audit) struct Transitions<'a> {
    pub subject: &'a AuditedModel,
    pub steps: usize,
    pub counts: Vec<Vec<usize>>,
    runs: usize,
}

impl<'a> Transitions<'a> {
    pub fn new(subject: &'a AuditedModel, steps: usize) -> Self {
        Self { subject, steps, counts: vec![vec![0; subject.law.len()]; subject.law.len()], runs: 0 }
    }

    /// Adds a run from each of `starts`, and returns the numbers of their ends.
    pub fn run(&mut self, client: &mut Client, starts: &[Vec<Spin>]) -> Tested<Vec<usize>> {
        let model = &self.subject.potts;
        let ends =
            Vec::from_iter(client.ask(self.subject, self.steps, starts)?.iter().map(|end| model.index(end)));
        starts.iter().zip(&ends).for_each(|(start, &end)| self.counts[model.index(start)][end] += 1);
        self.runs += ends.len();
        Ok(ends)
    }

    /// Adds runs from uniform starts, which reach the states that μ seldom does.
    pub fn explore(&mut self, client: &mut Client, runs: usize) -> Tested {
        let capacity = client.capacity(&self.subject.potts, self.steps);
        (0..runs).step_by(capacity).try_for_each(|done| {
            let start = |_| self.subject.potts.state(client.source().uniform(self.counts.len()));
            let starts = Vec::from_iter((0..capacity.min(runs - done)).map(start));
            self.run(client, &starts).map(drop)
        })
    }

    /// The kernel that the counts suggest. A state never tried is taken to move as μ, which accuses no one.
    pub fn estimate(&self) -> DMatrix<f64> {
        let totals: Vec<usize> = self.counts.iter().map(|row| row.iter().sum()).collect();
        DMatrix::from_fn(totals.len(), totals.len(), |x, y| match totals[x] {
            0 => self.subject.law[y],
            total => self.counts[x][y] as f64 / total as f64,
        })
    }
}

/// Single steps from μ. Under detailed balance, a move between two states goes either way with equal chance.
pub(in crate::audit) struct Balance<'a>(Transitions<'a>);

impl<'a> Balance<'a> {
    pub fn new(subject: &'a AuditedModel) -> Self {
        Self(Transitions::new(subject, 1))
    }

    fn worst(&self) -> ([usize; 2], Bet) {
        let counts = &self.0.counts;
        let pairs = (0..counts.len()).flat_map(|y| (0..y).map(move |x| [x, y]));
        multinomial::unfairest_coin(pairs.map(|[x, y]| ([x, y], [counts[x][y], counts[y][x]])))
    }
}

impl Experiment for Balance<'_> {
    fn batch(&self, client: &Client) -> Option<Batch> {
        Some(Batch { runs: client.doubling(self.0.subject, self.0.runs, 1), steps: 1, price: 0 })
    }

    fn run(&mut self, client: &mut Client, batch: Batch, _: &mut Pools) -> Tested {
        let starts = client.draw(self.0.subject, batch.runs);
        self.0.run(client, &starts).map(drop)
    }

    fn bets(&self) -> Vec<Bet> {
        vec![self.worst().1]
    }

    fn fault(&self, _: usize) -> Fault {
        let (Transitions { subject, counts, .. }, [x, y]) = (&self.0, self.worst().0);
        let (from, to) = (subject.show(x), subject.show(y));
        let expected = format!("under the Gibbs law, steps from {from} to {to} are as common as steps back");
        let seen = format!("{} steps there and {} back", counts[x][y], counts[y][x]);
        let hint = "updates in a fixed order keep the Gibbs law, but not detailed balance";
        Fault::new(Test::Reversibility, subject, 1, expected, seen).hinting(Some(hint))
    }
}

/// Runs of one step and of two from any start, each with the kernel that it must have.
pub(in crate::audit) struct NamedKernel<'a> {
    chain: &'a Chain,
    lengths: [(Transitions<'a>, DMatrix<f64>); 2],
}

impl<'a> NamedKernel<'a> {
    /// There is none where the chain is not defined.
    pub fn new(subject: &'a AuditedModel, chain: &'a Chain) -> Result<Option<Self>> {
        // Transposed, so that the law after a start is one slice.
        let length = |kernel: &DMatrix<f64>, steps| {
            (Transitions::new(subject, steps), kernel.pow(steps as u32).transpose())
        };
        Ok(subject
            .kernel(chain)?
            .map(|kernel| Self { chain, lengths: [1, 2].map(|steps| length(&kernel, steps)) }))
    }

    /// For each length and start: the steps, the start, the counts of the ends, and their law.
    fn rows(&self) -> impl Iterator<Item = (usize, usize, &[usize], &[f64])> {
        self.lengths.iter().flat_map(|(moves, kernel)| {
            let rows = moves.counts.iter().zip(kernel.as_slice().chunks(kernel.nrows())).enumerate();
            rows.map(|(start, (counts, law))| (moves.steps, start, &counts[..], law))
        })
    }
}

impl Experiment for NamedKernel<'_> {
    fn batch(&self, client: &Client) -> Option<Batch> {
        let single = &self.lengths[0].0;
        Some(Batch { runs: client.doubling(single.subject, single.runs, 2), steps: 3, price: 0 })
    }

    fn run(&mut self, client: &mut Client, batch: Batch, _: &mut Pools) -> Tested {
        self.lengths.iter_mut().try_for_each(|(moves, _)| moves.explore(client, batch.runs))
    }

    fn bets(&self) -> Vec<Bet> {
        self.rows().map(|(_, _, counts, law)| multinomial::standing(counts, law)).collect()
    }

    fn fault(&self, bet: usize) -> Fault {
        let (subject, chain, rows) = (self.lengths[0].0.subject, self.chain, Vec::from_iter(self.rows()));
        let (steps, x, counts, law) = rows[bet];
        let y = multinomial::worst_cell(counts, law);
        let (from, to, p) = (subject.show(x), subject.show(y), chance(law[y]));
        let expected = format!("in {}, {chain} goes from {from} to {to} with probability {p}", count(steps));
        let seen = format!("the sampler did in {}", share(counts[y], counts.iter().sum()));
        let hint =
            format!("the Gibbs law has held so far, so this may be a right sampler that is not {chain}");
        Fault::new(Test::Kernel, subject, steps, expected, seen).hinting(Some(hint))
    }
}
