//! Counts of the moves on a small model, and the tests of detailed balance and of a named kernel.

use nalgebra::DMatrix;

use super::Test;
use super::client::{Client, Fault, Tested, chance, count, share};
use super::subject::AuditedModel;
use crate::chain::Chain;
use crate::model::Spin;
use crate::random::{Source, Stream};
use crate::stats::{Alpha, binomial, least, multinomial};

/// How often runs of one length led from each state to each other.
#[derive(Clone)]
pub(super) struct Transitions<'a> {
    pub subject: &'a AuditedModel,
    pub steps: usize,
    pub counts: Vec<Vec<usize>>,
}

impl<'a> Transitions<'a> {
    /// Counts nothing unless the model is small.
    pub fn new(subject: &'a AuditedModel, steps: usize) -> Self {
        let states = if subject.is_small() { subject.law.len() } else { 0 };
        Self { subject, steps, counts: vec![vec![0; states]; states] }
    }

    pub fn observe(&mut self, starts: &[Vec<Spin>], ends: &[Vec<Spin>]) {
        let model = &self.subject.potts;
        if !self.counts.is_empty() {
            starts.iter().zip(ends).for_each(|(x, y)| self.counts[model.index(x)][model.index(y)] += 1);
        }
    }

    /// Adds runs from uniform starts, which reach the states that μ seldom does.
    pub fn explore(&mut self, client: &mut Client, runs: usize) -> Tested {
        let (subject, states) = (self.subject, self.counts.len());
        let start = |source: &mut Stream| subject.potts.state(source.uniform(states));
        client.run(subject, (runs, self.steps), start, |starts, ends| self.observe(starts, ends))
    }

    /// The kernel that the counts suggest. A state never tried is taken to move as μ, which accuses no one.
    pub fn estimate(&self) -> DMatrix<f64> {
        let totals: Vec<usize> = self.counts.iter().map(|row| row.iter().sum()).collect();
        DMatrix::from_fn(totals.len(), totals.len(), |x, y| match totals[x] {
            0 => self.subject.law[y],
            total => self.counts[x][y] as f64 / total as f64,
        })
    }

    /// For runs that started from μ: a move between x and y then goes either way with equal chance.
    pub fn test_balance(&self, alpha: Alpha) -> Tested {
        let (counts, states) = (&self.counts, self.counts.len());
        let pairs = (0..states).flat_map(|y| (0..y).map(move |x| (x, y)));
        let tails =
            pairs.map(|(x, y)| ((x, y), binomial::ln_tail(counts[x][y] + counts[y][x], 0.5, counts[x][y])));
        match least(tails) {
            Some(((x, y), ln_p)) if alpha.split(states * (states - 1) / 2).rejects(ln_p) => {
                let (from, to) = (self.subject.show(x), self.subject.show(y));
                Err(self.fault(
                    Test::Reversibility,
                    format!("under the Gibbs law, steps from {from} to {to} are as common as steps back"),
                    format!("{} steps there and {} back", counts[x][y], counts[y][x]),
                    "updates in a fixed order keep the Gibbs law, but not detailed balance".into(),
                ))?
            }
            _ => Ok(()),
        }
    }

    /// For runs from any starts. `kernel` is that of one step of `chain`.
    pub fn test_kernel(&self, chain: &Chain, kernel: &DMatrix<f64>, alpha: Alpha) -> Tested {
        let kernel = kernel.pow(self.steps as u32);
        let row = |x: usize| kernel.row(x).iter().copied().collect::<Vec<_>>();
        let tails =
            self.counts.iter().enumerate().map(|(x, counts)| (x, multinomial::ln_tail(counts, &row(x))));
        match least(tails) {
            Some((x, ln_p)) if alpha.split(self.counts.len()).rejects(ln_p) => {
                let (y, _) = multinomial::worst_cell(&self.counts[x], &row(x));
                let (from, to, p) = (self.subject.show(x), self.subject.show(y), chance(kernel[(x, y)]));
                Err(self.fault(
                    Test::Kernel,
                    format!(
                        "in {}, {chain} goes from {from} to {to} with probability {p}",
                        count(self.steps)
                    ),
                    format!("the sampler did in {}", share(self.counts[x][y], self.counts[x].iter().sum())),
                    format!(
                        "the Gibbs law has held so far, so this may be a right sampler that is not {chain}"
                    ),
                ))?
            }
            _ => Ok(()),
        }
    }

    fn fault(&self, test: Test, expected: String, seen: String, hint: String) -> Fault {
        Fault::new(test, self.subject, self.steps, expected, seen).hinting(Some(hint))
    }
}
