//! Runs of the usual samplers, written here so that they share no code with the audit.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use swtree::{Model, Seed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update {
    /// A sweep's worth of steps at random vertices.
    Metropolis,
    /// A sweep in the order of the vertices.
    HeatBath,
    /// Metropolis on the even sites of a square lattice, and then on the odd.
    Checkerboard,
    /// Sixteen clusters. It and the next take neither fields nor pins.
    Wolff,
    Sw,
}

/// A law, as the log weight of each agreeing pair and of each spin. A test may spoil it.
#[derive(Clone)]
pub struct Law {
    pub q: usize,
    pub neighbours: Vec<Vec<(usize, f64)>>,
    pub fields: Vec<Vec<f64>>,
    pub free: Vec<usize>,
    /// Its pins are kept.
    pub start: Vec<u8>,
    pub is_start_random: bool,
    /// A row of Metropolis or Wolff takes this many times fewer steps.
    pub haste: usize,
}

impl Law {
    pub fn of(model: &Model) -> Self {
        let potts = model.potts().unwrap();
        let (q, graph) = (potts.q(), potts.graph());
        let bond = |edge| potts.w::<f64>(edge).ln() * if potts.is_negative(edge) { 1.0 } else { -1.0 };
        let all = 0..graph.vertices();
        Self {
            q,
            neighbours: all
                .clone()
                .map(|u| graph.incident(u).map(|(v, edge)| (v, bond(edge))).collect())
                .collect(),
            fields: all.clone().map(|u| (0..q).map(|a| potts.field::<f64>(u, a).ln()).collect()).collect(),
            free: graph.free().to_vec(),
            start: all.map(|u| graph.pin(u).unwrap_or(0) as u8).collect(),
            is_start_random: true,
            haste: 1,
        }
    }

    /// Adds `change` to the log weight with which `u` and `v` agree.
    pub fn with_bond(mut self, u: usize, v: usize, change: f64) -> Self {
        self.neighbours[u].push((v, change));
        self.neighbours[v].push((u, change));
        self
    }

    /// The start, and then the state after each update.
    pub fn run(&self, update: Update, rows: usize, seed: u64) -> Vec<Vec<u8>> {
        let (mut rng, mut spins) = (Seed::new(seed).rng(), self.start.clone());
        for &u in self.free.iter().filter(|_| self.is_start_random) {
            spins[u] = rng.random_range(0..self.q) as u8;
        }
        let (side, mut order) = (spins.len().isqrt(), self.free.clone());
        if update == Update::Checkerboard {
            order.sort_by_key(|u| (u % side + u / side) % 2);
        }
        let step = |_| {
            let row = spins.clone();
            match update {
                Update::Metropolis => (0..order.len() / self.haste).for_each(|_| {
                    self.metropolis(order[rng.random_range(0..order.len())], &mut spins, &mut rng);
                }),
                Update::HeatBath => order.iter().for_each(|&u| self.redraw(u, &mut spins, &mut rng)),
                Update::Checkerboard => order.iter().for_each(|&u| self.metropolis(u, &mut spins, &mut rng)),
                Update::Wolff => (0..16 / self.haste).for_each(|_| {
                    let (root, shift) = (rng.random_range(0..row.len()), rng.random_range(1..self.q));
                    self.shift_cluster(root, shift, &mut vec![false; row.len()], &mut spins, &mut rng);
                }),
                Update::Sw => {
                    let mut is_done = vec![false; row.len()];
                    for &root in &order {
                        self.shift_cluster(
                            root,
                            rng.random_range(0..self.q),
                            &mut is_done,
                            &mut spins,
                            &mut rng,
                        );
                    }
                }
            }
            row
        };
        (0..rows).map(step).collect()
    }

    fn log_weight(&self, u: usize, spin: usize, spins: &[u8]) -> f64 {
        let bonds =
            self.neighbours[u].iter().map(|&(v, bond)| bond * f64::from(usize::from(spins[v]) == spin));
        bonds.sum::<f64>() + self.fields[u][spin]
    }

    /// Proposes a uniform other spin.
    fn metropolis(&self, u: usize, spins: &mut [u8], rng: &mut ChaCha8Rng) {
        let (old, new) =
            (usize::from(spins[u]), (usize::from(spins[u]) + rng.random_range(1..self.q)) % self.q);
        let odds = (self.log_weight(u, new, spins) - self.log_weight(u, old, spins)).exp();
        if rng.random::<f64>() < odds {
            spins[u] = new as u8;
        }
    }

    fn redraw(&self, u: usize, spins: &mut [u8], rng: &mut ChaCha8Rng) {
        let mut total = 0.0;
        for spin in 0..self.q {
            let weight = self.log_weight(u, spin, spins).exp();
            total += weight;
            if spin == 0 || rng.random::<f64>() * total < weight {
                spins[u] = spin as u8;
            }
        }
    }

    /// Grows the cluster of `root` among the vertices that are not done, and shifts its spins.
    fn shift_cluster(
        &self,
        root: usize,
        shift: usize,
        is_done: &mut [bool],
        spins: &mut [u8],
        rng: &mut ChaCha8Rng,
    ) {
        let mut stack = Vec::from_iter((!std::mem::replace(&mut is_done[root], true)).then_some(root));
        while let Some(u) = stack.pop() {
            for &(v, bond) in &self.neighbours[u] {
                if !is_done[v]
                    && (spins[u] == spins[v]) == (bond > 0.0)
                    && rng.random::<f64>() > (-bond.abs()).exp()
                {
                    is_done[v] = true;
                    stack.push(v);
                }
            }
            spins[u] = ((usize::from(spins[u]) + shift) % self.q) as u8;
        }
    }
}
