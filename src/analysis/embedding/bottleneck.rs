//! A set of states that SW on a small graph is slow to leave: its mass, and the stationary flow out of it.

use super::counting::{connected, graphs};
use crate::chain::Chain;
use crate::dense::Kernel;
use crate::error::ensure;
use crate::model::Model;
use crate::numeric::{Enclosure, Interval, Refinable, Weight, refine, sum};
use crate::{Result, limits, parallel, progress};

/// The flow is a small difference, which doubles would lose.
const LEAST_BITS: usize = 256;
/// The most bits times the vertices. The work is cubic, so large graphs afford fewer bits.
const BIT_VERTICES: usize = 1 << 20;
/// The relative width up to which an enclosure is given as a value.
const RESOLVED: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bottleneck {
    pub mass: Interval,
    /// 1 − mass, which may be too small to find by subtraction.
    pub rest: Interval,
    pub flow: Interval,
}

impl Bottleneck {
    /// On a complete graph, the states in which one spin has a strict majority. Otherwise the best cut
    /// along the slowest eigenvector.
    pub fn of(model: &Model) -> Result<Self> {
        let graph = model.graph()?;
        let n = graph.vertices();
        let simple = graph.edges().iter().filter(|[a, b]| a != b).map(|&[a, b]| (a.min(b), a.max(b)));
        let is_complete =
            [graph.edges().len(), simple.collect::<foldhash::HashSet<_>>().len()] == [n * (n - 1) / 2; 2];
        // With two spins and an odd number of vertices, one always has a majority.
        if !is_complete || (model.spins()? == 2 && n % 2 == 1) {
            return Self::along_slowest_mode(model);
        }
        ensure!(
            n <= limits::COMPLETE_GRAPH,
            TooLarge,
            "the complete graph has at most {} vertices, not {n}",
            limits::COMPLETE_GRAPH
        );
        let found = refine(&Majority { model, n }, LEAST_BITS, BIT_VERTICES / n)?;
        let is_resolved = found.iter().all(|value| value.relative_width() < RESOLVED);
        ensure!(
            is_resolved,
            TooLarge,
            "one side of the cut is too light to resolve; bring beta nearer its critical value, or take fewer vertices"
        );
        Ok(Self { mass: found[0], rest: found[1], flow: found[2] })
    }

    fn along_slowest_mode(model: &Model) -> Result<Self> {
        let (kernel, law) =
            (Kernel::<Interval>::of_chain(model, &Chain::Sw)?, model.potts()?.law::<Interval>()?);
        let mode = kernel.slowest_mode(&law);
        let mut order: Vec<_> = (0..law.len()).collect();
        order.sort_by(|&x, &y| mode[x].to_f64().total_cmp(&mode[y].to_f64()));
        // Growing the set a state at a time, `into[y]` is the flow from it to y.
        let mut into = vec![Interval::zero(); law.len()];
        let cuts = (1..law.len()).map(|size| {
            let (inside, outside) = order.split_at(size);
            let last = inside[size - 1];
            outside.iter().for_each(|&y| into[y] = into[y] + law[last] * kernel.entry(last, y));
            let [mass, rest] = [inside, outside].map(|side| sum(side.iter().map(|&x| law[x])));
            Self { mass, rest, flow: sum(outside.iter().map(|&y| into[y])) }
        });
        let best =
            cuts.reduce(
                |best, cut| if cut.conductance().upper() < best.conductance().upper() { cut } else { best },
            );
        best.ok_or_else(|| crate::Error::Unsupported("one state has no cut".into()))
    }

    /// Φ = flow/(mass·(1 − mass)), an upper bound on the gap.
    pub fn conductance(&self) -> Interval {
        self.flow / (self.mass * self.rest)
    }
}

/// Mass, rest and flow of the majority set on the complete graph, in O(n³).
struct Majority<'a> {
    model: &'a Model,
    n: usize,
}

impl Refinable for Majority<'_> {
    fn enclose<W: Enclosure>(&self) -> Result<Vec<Interval>> {
        let (n, q) = (self.n, W::whole(self.model.spins()?));
        let connected = connected(&self.model.coupling().v::<W>(), n);
        let sets = |each: W| graphs(&connected, &each, n);
        // A component weighs q, shared out by whether it takes a given spin before the step, and after it.
        let others = q.clone() - W::one();
        let z = sets(q.clone()).swap_remove(n);
        let (taking, leaving) = (sets(W::one()), sets(others.clone()));
        let mass = sum((n / 2 + 1..=n).map(|k| taking[k].clone() * &leaving[n - k])) * &q / &z;
        let [both, one, neither] = [W::one(), others.clone(), others.power(2)].map(|ways| sets(ways / &q));
        let staying = |twice: usize| {
            progress::report(|| format!("mass and flow: {twice} of {n}"));
            let least = (n / 2 + 1).saturating_sub(twice);
            let before = (least..=n - twice).map(|before| {
                let left = n - twice - before;
                sum((least..=left).map(|after| one[after].clone() * &neither[left - after])) * &one[before]
            });
            sum(before) * &both[twice]
        };
        let staying = sum(parallel::map(0..n + 1, staying)) * q.power(2) / &z;
        Ok([mass.clone(), W::one() - &mass, mass - staying].map(|value| value.enclosure()).to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Coupling, Graph};
    use crate::numeric::{Rational, ratio};

    #[test]
    fn the_majority_set_by_counting_and_by_enumeration() {
        for (n, q) in [(2, 2), (2, 3), (3, 3), (4, 2), (4, 3), (5, 3), (3, 5)] {
            let model =
                Model::new(q, Coupling::from_p(ratio(2, 7)).unwrap(), Graph::complete(n).unwrap()).unwrap();
            let (potts, kernel) =
                (model.potts().unwrap(), Kernel::<Rational>::of_chain(&model, &Chain::Sw).unwrap());
            let has_majority =
                |spins: Vec<usize>| (0..q).any(|s| 2 * spins.iter().filter(|&&own| own == s).count() > n);
            let (inside, law): (Vec<_>, Vec<Rational>) =
                (potts.states().unwrap().map(has_majority).collect(), potts.law().unwrap());
            let mass = sum((0..law.len()).filter(|&x| inside[x]).map(|x| law[x].clone()));
            let flow = sum(kernel
                .pairs()
                .filter(|&(x, y)| inside[x] && !inside[y])
                .map(|(x, y)| &law[x] * kernel.entry(x, y)));
            let found = Bottleneck::of(&model).unwrap();
            assert!(
                found.mass.contains(&mass)
                    && found.flow.contains(&flow)
                    && found.flow.relative_width() < 1e-12
            );
        }
    }
}
