//! Tables over *patches*: sets of free vertices, with spins.
//!
//! Without a negative bond a cluster has one spin, and a table has an entry for each of the 2ⁿ sets. In a frustrated
//! system it has both spins, and a table has an entry for each of the 3ⁿ ways to give every vertex a spin or none.
//!
//! Bonds count by their odds v = p/w, so that disjoint patches multiply with no factor for the bonds between them.

use crate::matrix_free::bonds::{Bonds, End};
use crate::model::Spin;
use crate::{parallel, progress};

/// States that are worth a task of their own: each is a sum over its clusters.
pub(super) const STATES_A_TASK: usize = 16;
/// Likewise for sets of vertices in a table, where each is a sum over its subsets.
const SETS_A_TASK: usize = 16;

/// A set of free vertices. Bit b stands for the vertex whose spin counts q^b in the number of a state.
pub(super) type Set = usize;

/// No table over more vertices fits in memory.
const MOST_VERTICES: usize = 28;

/// The members of a set, from the lowest bit up.
#[inline(always)]
pub(super) fn bits(set: Set) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(set), |set| Some(set & set.wrapping_sub(1)))
        .take_while(|&set| set != 0)
        .map(|set| set.trailing_zeros() as usize)
}

/// A set of vertices with the spin `spin`, but for those among `ones`, which have 1 in place of 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patch {
    pub members: Set,
    pub spin: Spin,
    pub ones: Set,
}

impl Patch {
    pub fn spin_at(&self, bit: usize) -> Spin {
        self.spin + (self.ones >> bit & 1)
    }
}

/// For each vertex, the far ends of its satisfied bonds.
pub(super) struct Adjacency([Set; MOST_VERTICES]);

impl Adjacency {
    /// Visits once each connected subset of `within` that holds its lowest member.
    #[inline(always)]
    pub fn each_connected(&self, within: Set, mut visit: impl FnMut(Set)) {
        // A set, the neighbours that may join it, and the vertices that nothing has been decided about.
        let mut stack =
            [(0, within & within.wrapping_neg(), within & within.wrapping_sub(1)); MOST_VERTICES + 1];
        let mut depth = usize::from(within != 0);
        while depth > 0 {
            depth -= 1;
            let (mut set, mut frontier, mut unseen) = stack[depth];
            while frontier != 0 {
                let (next, rest) = (frontier.trailing_zeros() as usize, frontier & (frontier - 1));
                // The sets without `next` come later.
                stack[depth] = (set, rest, unseen);
                depth += usize::from(rest != 0);
                (set, frontier, unseen) =
                    (set | 1 << next, rest | self.0[next] & unseen, unseen & !self.0[next]);
                visit(set);
            }
        }
    }

    /// The component of the lowest member of `within`.
    pub fn component(&self, within: Set) -> Set {
        let (mut found, mut fresh) = (0, within & within.wrapping_neg());
        while fresh != 0 {
            found |= fresh;
            fresh = bits(fresh).fold(0, |all, bit| all | self.0[bit]) & within & !found;
        }
        found
    }
}

/// The patches of a spin system, and how to number them.
#[derive(Debug)]
pub(super) struct Patches {
    pub bonds: Bonds,
    /// For each vertex, the far ends of its positive bonds and of its negative ones.
    neighbours: Vec<[Set; 2]>,
    /// For each vertex and spin, the strength of the bond to pins that it satisfies.
    pins: Vec<Vec<f64>>,
    /// In a frustrated system, each set's bits read in base 3.
    ternary: Vec<usize>,
}

impl Patches {
    /// `None` where a table would be far too large, or its entries would overflow.
    pub fn new(bonds: &Bonds) -> Option<Self> {
        let (n, is_frustrated) = (bonds.vertices, bonds.has_negative());
        if n > if is_frustrated { 18 } else { MOST_VERTICES } || bonds.range() > Bonds::WIDEST_RANGE {
            return None;
        }
        let (mut neighbours, mut pins) = (vec![[0; 2]; n], vec![vec![0.0; bonds.q]; n]);
        for (bit, bond) in (0..n).flat_map(|bit| bonds.at(n - 1 - bit).map(move |bond| (bit, bond))) {
            match bond.to {
                End::Free(to) => neighbours[bit][usize::from(bond.is_negative)] |= 1 << (n - 1 - to),
                End::Pin(spin) => pins[bit][spin] = bond.strength,
            }
        }
        let ternary = if is_frustrated { in_base(3, n) } else { Vec::new() };
        Some(Self { bonds: bonds.clone(), neighbours, pins, ternary })
    }

    pub fn is_frustrated(&self) -> bool {
        !self.ternary.is_empty()
    }

    /// The entries of a table.
    pub fn len(&self) -> usize {
        (2 + usize::from(self.is_frustrated())).pow(self.bonds.vertices as u32)
    }

    /// The values of [`Patch::spin`] that need tables of their own.
    pub fn spins(&self) -> usize {
        if self.is_frustrated() || self.bonds.is_symmetric() { 1 } else { self.bonds.q }
    }

    /// The place in a table of the part of `patch` on `set`. It is a sum over the members of `set`.
    #[inline(always)]
    pub fn index(&self, patch: Patch, set: Set) -> usize {
        if self.is_frustrated() { self.ternary[set] + self.ternary[set & patch.ones] } else { set }
    }

    /// Splits a state into patches that no satisfied bond joins: one for each spin, unless the system is frustrated.
    pub fn split(&self, state: usize, patches: &mut Vec<Patch>) {
        let (q, n) = (self.bonds.q, self.bonds.vertices);
        patches.clear();
        if self.is_frustrated() {
            return patches.push(Patch { members: (1 << n) - 1, spin: 0, ones: state });
        }
        if q == 2 {
            let of_spin = |(members, spin)| (members != 0).then_some(Patch { members, spin, ones: 0 });
            return patches.extend([(state ^ ((1 << n) - 1), 0), (state, 1)].into_iter().filter_map(of_spin));
        }
        let spins = std::iter::successors(Some(state), |rest| Some(rest / q)).map(|rest| rest % q);
        for (bit, spin) in (0..n).zip(spins) {
            match patches.iter_mut().find(|patch| patch.spin == spin) {
                Some(patch) => patch.members |= 1 << bit,
                None => patches.push(Patch { members: 1 << bit, spin, ones: 0 }),
            }
        }
    }

    /// The graph of all bonds, satisfied or not.
    pub fn graph(&self) -> Adjacency {
        Adjacency(std::array::from_fn(|bit| {
            self.neighbours.get(bit).map_or(0, |[positive, negative]| positive | negative)
        }))
    }

    /// The graph of the bonds that `patch` satisfies, among its members.
    #[inline(always)]
    pub fn adjacency(&self, patch: Patch) -> Adjacency {
        let mut adjacent = [0; MOST_VERTICES];
        for (bit, [positive, negative]) in self.neighbours.iter().enumerate() {
            let alike = if patch.ones >> bit & 1 == 1 { patch.ones } else { !patch.ones };
            adjacent[bit] = positive & alike | negative & !alike;
        }
        Adjacency(adjacent)
    }

    /// For a patch whose spins are all shifted by `shift`, the logarithms of its weight in the fields and of the
    /// chance that no bond to a pin is kept.
    pub fn logs(&self, patch: Patch, shift: usize) -> [f64; 2] {
        bits(patch.members).fold([0.0; 2], |[field, loose], bit| {
            let spin = (patch.spin_at(bit) + shift) % self.bonds.q;
            [field + self.bonds.field(self.bonds.vertices - 1 - bit, spin), loose - self.pins[bit][spin]]
        })
    }

    /// A table over the patches of `spin`, with 1 for the empty one. `entry` may read those of smaller patches.
    pub fn tabulate(&self, spin: Spin, entry: impl Fn(Patch, &[f64]) -> f64 + Sync) -> Vec<f64> {
        let (n, mut table) = (self.bonds.vertices, vec![1.0; self.len()]);
        for size in 1..=n {
            progress::report(|| format!("clusters of {size} of {n} vertices"));
            let sets = Vec::from_iter((0..1 << n).filter(|set: &Set| set.count_ones() as usize == size));
            let of_set = |members: Set| {
                let most = if self.is_frustrated() { members } else { 0 };
                let subsets =
                    std::iter::successors(Some(most), move |&ones| (ones != 0).then(|| (ones - 1) & most));
                subsets.map(move |ones| Patch { members, spin, ones })
            };
            let of_patch = |patch: Patch| {
                if patch.ones.count_ones() <= 1 {
                    progress::checkpoint();
                }
                (self.index(patch, patch.members), entry(patch, &table))
            };
            let of_sets = |sets: &[Set]| Vec::from_iter(sets.iter().copied().flat_map(of_set).map(of_patch));
            for (index, value) in parallel::map(sets.chunks(SETS_A_TASK), of_sets).into_iter().flatten() {
                table[index] = value;
            }
        }
        table
    }

    /// For each patch, the weight of all sets of its satisfied bonds: the product of their 1 + v.
    pub fn all_bonds(&self) -> Vec<f64> {
        let n = self.bonds.vertices;
        let inner = |bit: usize| {
            self.bonds.at(n - 1 - bit).filter_map(|bond| match bond.to {
                End::Free(to) => Some((n - 1 - to, bond.is_negative, bond.strength.exp())),
                End::Pin(_) => None,
            })
        };
        let inner: Vec<Vec<_>> = (0..n).map(|bit| inner(bit).collect()).collect();
        self.tabulate(0, |patch, table| {
            let (root, rest) = (patch.members.trailing_zeros() as usize, patch.members & (patch.members - 1));
            let satisfied = inner[root].iter().filter(|&&(to, is_negative, _)| {
                rest >> to & 1 == 1 && (patch.spin_at(root) == patch.spin_at(to)) != is_negative
            });
            satisfied.fold(table[self.index(patch, rest)], |weight, bond| weight * bond.2)
        })
    }

    /// For each patch, the weight of the sets of its satisfied bonds that connect it.
    ///
    /// Without the lowest member such a set falls into pieces, each with some bond to that member. Summing over the
    /// piece that holds the next member takes no difference of large terms.
    pub fn connecting_bonds(&self, all_bonds: &[f64]) -> Vec<f64> {
        self.tabulate(0, |patch, table| {
            let (all, adjacency) = (patch.members, self.adjacency(patch));
            let (root, at) = (all & all.wrapping_neg(), |set| self.index(patch, set));
            if all == root || adjacency.component(all) != all {
                return f64::from(all == root);
            }
            let mut sum = 0.0;
            adjacency.each_connected(all ^ root, |piece| {
                let to_root = all_bonds[at(piece | root)] / all_bonds[at(piece)] - 1.0;
                sum += table[at(piece)] * to_root * table[at(all ^ piece)];
            });
            sum
        })
    }
}

/// For each set of `n` bits, those bits read in base `base`.
pub(super) fn in_base(base: usize, n: usize) -> Vec<usize> {
    (0..n).fold(vec![0], |numbers, _| {
        numbers.iter().flat_map(|number| [base * number, base * number + 1]).collect()
    })
}
