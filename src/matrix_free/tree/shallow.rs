//! SW on a tree whose root has small children, in a basis that suits them.
//!
//! Two things save work. With the root frozen at spin a each child has its own kernel, All(a), and in the eigenvectors
//! of those the terms All are diagonal. And a child with equal subtrees has modes that swapping them changes. SW lies
//! below SW with the root frozen, so the child's kernels bound all those modes, which are mostly fast and can be left out.

use nalgebra::{DMatrix, DVector};

use super::root::{TreeKernel, cost_at_root};
use super::rotate::{BufferPool, Dense, Images, kronecker_in_parallel};
use super::subtree::{DENSE_STATES, SubtreeKernel, Term, Vertex};
use crate::matrix_free::bonds::Bonds;
use crate::matrix_free::operator::{Cost, Operator, Representation, amplitudes, update};
use crate::numeric::{Noise, Ritz, larger, symmetric_eigen};
use crate::{Result, parallel};

/// Smaller children are quicker merged with their siblings, as [`TreeKernel`] has them.
const FEWEST_STATES: f64 = 8.0;
/// The change of basis adds a few roundings, which would show in a smaller gap.
const LEAST_GAP: f64 = 1e-5;

#[derive(Debug)]
pub(in crate::matrix_free) struct Shallow(TreeKernel);

impl Shallow {
    pub fn new(bonds: &Bonds) -> Option<Self> {
        let is_small = |child: &TreeKernel| (FEWEST_STATES..=DENSE_STATES as f64).contains(&child.states());
        TreeKernel::rootings(bonds)
            .find(|tree| tree.children.len() >= 2 && tree.children.iter().all(is_small))
            .map(Self)
    }

    /// The kernel on the products of the `children`'s subspaces.
    fn on(&self, children: &[Child]) -> Operator<'static> {
        let (q, root) = (self.0.law.q, Vertex::new(self.0.law, &self.0.pins, &[]));
        let product = |first: f64, factor: &dyn Fn(&Child) -> &DVector<f64>| {
            children
                .iter()
                .fold(DVector::from_element(1, first), |product, child| product.kronecker(factor(child)))
        };
        let log_weight =
            |a: usize| self.0.pins[a] + children.iter().map(|child| child.log_weights[a]).sum::<f64>();
        let roots = amplitudes((0..q).map(log_weight).collect());
        let amplitudes: Vec<_> =
            (0..q).map(|a| Vec::from(product(roots[a], &|child| &child.amplitudes[a]).data)).collect();
        let frozen: Vec<_> = (0..q).map(|a| product(1.0, &|child| &child.frozen[a])).collect();
        let loose =
            |a: usize, b: usize| Vec::from_iter(children.iter().map(|child| Dense::new(&child.loose[a][b])));
        let loose: Vec<Vec<_>> = (0..q).map(|a| (0..q).map(|b| loose(a, b)).collect()).collect();

        let (n, mut pools) = (frozen[0].len(), Vec::from_iter((0..q).map(|_| BufferPool::default())));
        let apply = move |x: &[f64], y: &mut [f64]| {
            parallel::for_each_mut(
                &mut Vec::from_iter(y.chunks_mut(n).zip(&mut pools)),
                1,
                |a, (y, pool)| {
                    let (own, frozen) = (&x[a * n..][..n], frozen[a].as_slice());
                    update(y, |i, _| frozen[i] * own[i]);
                    for (b, factors) in loose[a].iter().enumerate() {
                        let y = Images {
                            weight: root.weight(Term::Loose(a, b), None),
                            add: true,
                            ..Images::new(y, 0)
                        };
                        kronecker_in_parallel(&Vec::from_iter(factors), &x[b * n..][..n], y, pool);
                    }
                },
            );
        };
        Operator { amplitudes: amplitudes.concat(), apply: Box::new(apply) }
    }

    fn symmetric_children(&self) -> Vec<Child> {
        parallel::map(self.0.children.iter(), |child| Child::new(child, &orbits(child)))
    }
}

impl Representation for Shallow {
    fn cost(&self) -> Cost {
        let (q, sizes) =
            (self.0.law.q as f64, self.0.children.iter().map(|child| orbits(child).len() as f64));
        let work: f64 = sizes.clone().map(|states| SubtreeKernel::work(q, states, 0.0)).sum();
        let seconds = cost_at_root(self.0.law.q, q * sizes.product::<f64>(), work * q / (q + 1.0)).seconds;
        // A second run may need all the states. The bases take some milliseconds.
        Cost { bytes: self.0.cost().bytes + 8.0 * self.0.states(), seconds: seconds + 1e-3 * q * q }
    }

    /// On the modes that no swap changes.
    fn operator(&self) -> Result<Operator<'_>> {
        Ok(self.on(&self.symmetric_children()))
    }

    fn second_eigenvalue(&self, noise: Noise) -> Result<Ritz> {
        let mut children = self.symmetric_children();
        let mut found = self.on(&children).second_eigenvalue(noise)?;
        if children.iter().any(|child| child.left_out > found.radius) {
            for (child, tree) in
                children.iter_mut().zip(&self.0.children).filter(|pair| pair.0.left_out > found.radius)
            {
                *child =
                    Child::new(tree, &Vec::from_iter((0..tree.states() as usize).map(|state| vec![state])));
            }
            let whole = self.on(&children).second_eigenvalue(noise)?;
            found = Ritz { iterations: found.iterations + whole.iterations, ..whole };
        }
        if 1.0 - found.radius < LEAST_GAP { self.0.second_eigenvalue(noise) } else { Ok(found) }
    }

    fn is_on_states(&self) -> bool {
        false
    }
}

/// A child of the root on an invariant subspace. Each spin of the root has its own basis of that.
struct Child {
    /// For each spin of the root: the eigenvalues of All, √μ given that spin, and ln of the weight of all states.
    frozen: Vec<DVector<f64>>,
    amplitudes: Vec<DVector<f64>>,
    log_weights: Vec<f64>,
    /// The factors of the terms Loose.
    loose: Vec<Vec<DMatrix<f64>>>,
    /// A bound on the eigenvalues of the whole tree's modes that lie outside the subspace.
    left_out: f64,
}

impl Child {
    /// On the vectors that are constant on each of the `orbits`.
    fn new(tree: &TreeKernel, orbits: &[Vec<usize>]) -> Self {
        let (q, subtree) = (tree.law.q, tree.subtree());
        let n = subtree.log_weights.len();
        let entry = |state, k: usize| f64::from(orbits[k].contains(&state)) / (orbits[k].len() as f64).sqrt();
        let inside = DMatrix::from_fn(n, orbits.len(), entry);
        let outside = DMatrix::identity(n, n) - &inside * inside.transpose();
        let (mut child, mut bases) = (
            Self { frozen: vec![], amplitudes: vec![], log_weights: vec![], loose: vec![], left_out: 0.0 },
            Vec::new(),
        );
        for a in 0..q {
            let all = subtree.factor.matrix(Term::All(a));
            let (values, vectors) = symmetric_eigen(&(inside.transpose() * &all * &inside));
            if orbits.len() < n {
                let norm = symmetric_eigen(&(&outside * all * &outside)).0.amax();
                child.left_out = larger(child.left_out, norm + 1e-14);
            }
            let mut logs = subtree.log_weights.clone();
            logs[a * n / q..][..n / q].iter_mut().for_each(|log| *log += tree.law.strength);
            let (largest, basis) = (logs.iter().copied().fold(f64::MIN, larger), &inside * vectors);
            child.log_weights.push(largest + logs.iter().map(|log| (log - largest).exp()).sum::<f64>().ln());
            child.amplitudes.push(basis.tr_mul(&DVector::from_vec(amplitudes(logs))));
            child.frozen.push(values);
            bases.push(basis);
        }
        let loose =
            |a: usize, b: usize| bases[a].transpose() * subtree.factor.matrix(Term::Loose(a, b)) * &bases[b];
        Self { loose: (0..q).map(|a| (0..q).map(|b| loose(a, b)).collect()).collect(), ..child }
    }
}

/// The states of a subtree, in classes that swaps of equal subtrees carry into each other.
fn orbits(tree: &TreeKernel) -> Vec<Vec<usize>> {
    /// For each state, a description of the tree with its spins in which the order of siblings does not show.
    fn forms(tree: &TreeKernel) -> Vec<String> {
        let below = tree.children.iter().map(forms).fold(vec![Vec::new()], |earlier, next| {
            earlier
                .iter()
                .flat_map(|forms| next.iter().map(|form| [&forms[..], std::slice::from_ref(form)].concat()))
                .collect()
        });
        let form = |spin: usize, mut below: Vec<String>| {
            below.sort_unstable();
            format!("({spin} {} {:?} {})", tree.law.strength, tree.pins, below.concat())
        };
        (0..tree.law.q).flat_map(|spin| below.iter().map(move |below| form(spin, below.clone()))).collect()
    }
    let mut states: Vec<_> = forms(tree).into_iter().zip(0..).collect();
    states.sort_unstable();
    states.chunk_by(|a, b| a.0 == b.0).map(|orbit| orbit.iter().map(|state| state.1).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    #[test]
    fn the_gap_is_that_of_the_whole_tree_and_a_bound_above_it_forces_a_second_run() {
        let mut reruns = 0;
        for (q, boundary) in
            [(2, "mono"), (2, "free"), (2, "repeat:0,1"), (2, "random:3"), (3, "repeat:0,1,1,0,2")]
        {
            for beta in [0.0, 0.5, 1.5, 4.0, 700.0] {
                let model = Model::tree(2, 2, q, beta, boundary.parse().unwrap()).unwrap();
                let shallow = Shallow::new(&Bonds::of(&model).unwrap()).unwrap();
                let [whole, found] =
                    [&shallow.0 as &dyn Representation, &shallow].map(|way| way.second_eigenvalue(Noise(0)));
                let (Ok(whole), Ok(found)) = (&whole, &found) else {
                    assert_eq!(whole, found);
                    continue;
                };
                assert!((whole.radius - found.radius).abs() < 1e-13, "{model}");
                let first = shallow.operator().unwrap().second_eigenvalue(Noise(0)).unwrap();
                if shallow.symmetric_children().iter().any(|child| child.left_out > first.radius) {
                    assert!(found.iterations > first.iterations || 1.0 - found.radius < LEAST_GAP, "{model}");
                    reruns += 1;
                }
            }
        }
        assert!(reruns > 0);
    }
}
