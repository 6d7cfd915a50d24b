//! SW on a binary tree under `mono`, sector by sector.
//!
//! Swapping the two subtrees of a vertex commutes with every kernel here. So if a child's space splits
//! into invariant sectors Vᵢ, its parent's splits into the root's spin times Sym²(Vᵢ), Λ²(Vᵢ) and Vᵢ ⊗ Vⱼ
//! for i < j, the last standing for its mirror image too.

use super::root::cost_at_root;
use super::rotate::{BufferPool, ColumnVectors, Images, Rotation};
use super::subtree::{Folded, Law, SubtreeKernel, Term, Vertex, log_weights, pairs};
use crate::matrix_free::operator::{Cost, Operator, Representation};
use crate::model::{Boundary, Model};
use crate::numeric::{Lanczos, Noise, Ritz, Wide, larger};
use crate::{Result, progress};

/// One level higher, the largest sector has over 10¹⁴ states.
const HEIGHT: usize = 4;

#[derive(Debug)]
pub(in crate::matrix_free) struct Sectors {
    law: Law,
    height: usize,
}

impl Sectors {
    pub fn new(model: &Model) -> Option<Self> {
        let tree = model.complete_tree()?;
        let law = Law::new(model.spins().ok()?, -model.coupling().w::<Wide>().ln());
        let fits = tree.arity() == 2 && *tree.boundary() == Boundary::Mono;
        (fits && (1..=HEIGHT).contains(&tree.height())).then_some(Self { law, height: tree.height() })
    }

    fn symmetric(&self, sectors: &[SubtreeKernel]) -> Operator<'static> {
        let (none, children) = (vec![0.0; self.law.q], [&sectors[0]; 2]);
        Operator::new(
            log_weights(self.law, &none, &children),
            Vertex::new(self.law, &none, &children).into_kernel(),
        )
    }

    /// The sectors of a child of the root, the fully symmetric one first. Only its log weights mean anything.
    fn of_child(&self) -> Vec<SubtreeKernel> {
        let (law, none) = (self.law, vec![0.0; self.law.q]);
        let leaf = SubtreeKernel::above(law, &[&[2.0 * law.strength], &none[1..]].concat(), &[]);
        (1..self.height).fold(vec![leaf], |below, _| {
            let above = |(i, j): (usize, usize)| match i == j {
                true => [1.0, -1.0].map(|sign| Folded::subtree(law, &below[i], sign)).to_vec(),
                false => vec![SubtreeKernel::above(law, &none, &[&below[i], &below[j]])],
            };
            pairs(below.len()).flat_map(above).collect()
        })
    }
}

impl Representation for Sectors {
    fn cost(&self) -> Cost {
        let q = self.law.q as f64;
        // The states and work of each sector of a child, as in `of_child`.
        let sectors = (1..self.height).fold(vec![(q, SubtreeKernel::work(q, q, 0.0))], |below, _| {
            let sector = |states: f64, work| (q * states, SubtreeKernel::work(q, q * states, work));
            let above = |(i, j): (usize, usize)| match (below[i], below[j]) {
                ((n, work), _) if i == j => {
                    [1.0, -1.0].map(|s| sector(n * (n + s) / 2.0, 4.0 * work)).to_vec()
                }
                ((m, left), (n, right)) => vec![sector(m * n, left + right)],
            };
            pairs(below.len()).flat_map(above).collect()
        });
        let cost = |a: &(f64, f64), b: &(f64, f64)| cost_at_root(self.law.q, q * a.0 * b.0, a.1 + b.1);
        // The bounds tend to leave two sectors beside the symmetric one, and those end early.
        let seconds = 1.5 * cost(&sectors[0], &sectors[0]).seconds;
        Cost { bytes: sectors.iter().map(|sector| cost(sector, sector).bytes).fold(0.0, larger), seconds }
    }

    /// The fully symmetric sector alone.
    fn operator(&self) -> Result<Operator<'_>> {
        Ok(self.symmetric(&self.of_child()))
    }

    fn is_on_states(&self) -> bool {
        false
    }

    fn second_eigenvalue(&self, noise: Noise) -> Result<Ritz> {
        let sectors = self.of_child();
        let (law, none) = (self.law, vec![0.0; self.law.q]);
        let root = |i: usize, j: usize| Vertex::new(law, &none, &[&sectors[i], &sectors[j]]);
        let mut best = self.symmetric(&sectors).second_eigenvalue(noise)?;

        let rest = bounds(&sectors, noise);
        for (done, &(bound, i, j)) in rest.iter().enumerate() {
            if bound <= best.radius {
                break;
            }
            let open = rest.iter().filter(|sector| sector.0 > best.radius).count();
            progress::report(|| format!("sector {} of at most {}", done + 2, open + 1));
            let root = root(i, j);
            let ritz = Lanczos { dimension: root.states(), deflated: None, floor: best.radius, noise }
                .radius(root.into_kernel())?;
            let iterations = best.iterations + ritz.iterations;
            best = Ritz { iterations, ..if ritz.radius > best.radius { ritz } else { best } };
        }
        Ok(best)
    }
}

/// A bound on the norm of S on each sector (i, j) but the symmetric one, largest first.
///
/// SW lies below SW with the root frozen, which is All(a) for each spin a of the root: the Kronecker product
/// of one kernel for each child. Under `mono` the spins other than 0 are alike.
fn bounds(sectors: &[SubtreeKernel], noise: Noise) -> Vec<(f64, usize, usize)> {
    let norms: Vec<_> =
        sectors.iter().map(|sector| [0, 1].map(|a| norm(sector, Term::All(a), noise))).collect();
    let bound = |(i, j): (usize, usize)| (larger(norms[i][0] * norms[j][0], norms[i][1] * norms[j][1]), i, j);
    let mut bounds: Vec<_> = pairs(sectors.len()).skip(1).map(bound).collect();
    bounds.sort_by(|a, b| b.0.total_cmp(&a.0));
    bounds
}

/// A bound on the norm of a sector's kernel. One too near 1 to resolve is at most 1.
fn norm(sector: &SubtreeKernel, term: Term, noise: Noise) -> f64 {
    let (kernel, mut pool) = (sector.factor.under(term), BufferPool::default());
    Lanczos { dimension: kernel.states(), deflated: None, floor: 0.0, noise }
        .radius(|x, y| kernel.rotate(ColumnVectors::new(x, 1), Images::new(y, 0), &mut pool))
        .map_or(1.0, |ritz| ritz.radius + ritz.residual)
}

#[cfg(test)]
mod tests {
    use nalgebra::DMatrix;

    use super::*;
    use crate::chain::Chain;
    use crate::matrix_free::Representations;

    fn spectrum(law: Law, children: [&SubtreeKernel; 2]) -> Vec<f64> {
        let root = Vertex::new(law, &vec![0.0; law.q], &children);
        let (n, mut kernel) = (root.states(), root.into_kernel());
        let (identity, mut matrix) = (DMatrix::identity(n, n), DMatrix::zeros(n, n));
        identity
            .as_slice()
            .chunks(n)
            .zip(matrix.as_mut_slice().chunks_mut(n))
            .for_each(|(x, y)| kernel(x, y));
        matrix.symmetric_eigenvalues().as_slice().to_vec()
    }

    #[test]
    fn the_sectors_share_out_the_whole_spectrum() {
        let law = Law::new(2, 0.9);
        let leaf = SubtreeKernel::above(law, &[1.8, 0.0], &[]);
        let mut whole = spectrum(law, [&SubtreeKernel::above(law, &[0.0; 2], &[&leaf; 2]); 2]);
        let sectors = Sectors { law, height: 2 }.of_child();
        let mut parts: Vec<_> =
            sectors.iter().flat_map(|a| sectors.iter().flat_map(move |b| spectrum(law, [a, b]))).collect();
        whole.sort_by(f64::total_cmp);
        parts.sort_by(f64::total_cmp);
        assert_eq!(parts.len(), 128);
        assert!(whole.iter().zip(parts).all(|(a, b)| (a - b).abs() < 1e-13));
    }

    #[test]
    fn no_sector_passes_its_bound() {
        for (q, height, beta) in [(2, 3, 0.3), (2, 3, 1.2), (2, 3, 4.0), (3, 2, 1.5), (5, 2, 2.5)] {
            let (law, noise) = (Law::new(q, beta), Noise(0));
            let sectors = Sectors { law, height }.of_child();
            for (bound, i, j) in bounds(&sectors, noise) {
                let root = Vertex::new(law, &vec![0.0; q], &[&sectors[i], &sectors[j]]);
                let run = Lanczos { dimension: root.states(), deflated: None, floor: 0.0, noise };
                assert!(run.radius(root.into_kernel()).unwrap().radius <= bound, "{q} {beta} {i} {j}");
            }
        }
    }

    #[test]
    fn the_sectors_give_the_gap_of_the_whole_tree() {
        for (q, height) in [(2, 1), (2, 2), (2, 3), (3, 2), (4, 2), (10, 1)] {
            for beta in [0.0, 0.1, 0.7, 1.2, 2.0, 3.0, 6.0, 700.0] {
                let model = Model::tree(2, height, q, beta, Boundary::Mono).unwrap();
                let whole = Representations::of(&model, &Chain::Sw).unwrap().list[0]
                    .second_eigenvalue(Noise(0))
                    .unwrap();
                let split = Sectors { law: Law::new(q, beta), height }.second_eigenvalue(Noise(0)).unwrap();
                assert!((whole.radius - split.radius).abs() < 1e-9, "{model}");
            }
        }
    }
}
