//! Samplers for general systems, which know only what the protocol tells them.

use rand::RngExt;
use rand_chacha::ChaCha8Rng as Rng;
use swtree::audit::{Audit, Fields, Message, Reply, Report};
use swtree::{Error, Seed};

use crate::audit::samplers::{clusters, p_of};

pub type Step = fn(&System, &mut [usize], &mut Rng);

/// A state weighs e^(−strength) for each edge whose ends differ, and e^field for each vertex's spin.
#[derive(Clone)]
pub struct System {
    pub q: usize,
    pub edges: Vec<[usize; 2]>,
    pub strengths: Vec<f64>,
    pub fields: Vec<Vec<f64>>,
    pub free: Vec<usize>,
    /// Each vertex's neighbours, and the edges to them.
    pub around: Vec<Vec<(usize, usize)>>,
    /// Lx, on a lattice.
    pub width: usize,
}

impl System {
    pub fn new(message: &Message) -> Self {
        let &Message { q, beta, ising, vertices, edges, .. } = message;
        let couplings = message.couplings.clone().unwrap_or(vec![1.0; edges.len()]);
        let fields = match &message.fields {
            None => vec![vec![0.0; q]; vertices],
            Some(Fields::Ising(fields)) => fields.iter().map(|h| vec![-beta * h, beta * h]).collect(),
            Some(Fields::Potts(rows)) => {
                rows.iter().map(|row| row.iter().map(|h| beta * h).collect()).collect()
            }
        };
        let mut around = vec![Vec::new(); vertices];
        for (edge, &[a, b]) in edges.iter().enumerate() {
            around[a].push((b, edge));
            around[b].push((a, edge));
        }
        let mut is_free = vec![true; vertices];
        message.pinned.iter().for_each(|pin| is_free[pin.0] = false);
        Self {
            q,
            edges: edges.to_vec(),
            strengths: couplings.iter().map(|j| beta * j * if ising { 2.0 } else { 1.0 }).collect(),
            fields,
            free: (0..vertices).filter(|&u| is_free[u]).collect(),
            around,
            width: message.lattice.as_ref().map_or(0, |lattice| lattice.size[0]),
        }
    }

    pub fn scaled(&self, factor: f64) -> Self {
        let mut scaled = self.clone();
        scaled
            .strengths
            .iter_mut()
            .chain(scaled.fields.iter_mut().flatten())
            .for_each(|term| *term *= factor);
        scaled
    }

    /// ln of the conditional weight of `spin` at `u`.
    pub fn gain(&self, u: usize, spin: usize, spins: &[usize]) -> f64 {
        let agreeing = self.around[u].iter().filter(|&&(v, _)| spins[v] == spin);
        self.fields[u][spin] + agreeing.map(|&(_, edge)| self.strengths[edge]).sum::<f64>()
    }

    fn ln_weight(&self, spins: &[usize]) -> f64 {
        let cut = self.edges.iter().zip(&self.strengths).filter(|([a, b], _)| spins[*a] != spins[*b]);
        self.fields.iter().zip(spins).map(|(field, &spin)| field[spin]).sum::<f64>()
            - cut.map(|it| it.1).sum::<f64>()
    }

    /// The spin at `u` after a proposal of another.
    pub fn metropolis(&self, u: usize, spins: &[usize], rng: &mut Rng) -> usize {
        let new = (spins[u] + rng.random_range(1..self.q)) % self.q;
        let gain = self.gain(u, new, spins) - self.gain(u, spins[u], spins);
        if gain >= 0.0 || rng.random::<f64>() < gain.exp() { new } else { spins[u] }
    }

    pub fn heat_bath(&self, u: usize, spins: &[usize], rng: &mut Rng) -> usize {
        choose(self.q, |spin| self.gain(u, spin, spins), rng)
    }

    pub fn any_free(&self, rng: &mut Rng) -> usize {
        self.free[rng.random_range(0..self.free.len())]
    }

    /// The free clusters of the satisfied edges that are kept.
    fn percolate(&self, spins: &[usize], rng: &mut Rng) -> Vec<Vec<usize>> {
        let mut strengths = self.strengths.iter();
        let names = clusters(spins.len(), &self.edges, |a, b| {
            let strength = *strengths.next().unwrap();
            (spins[a] == spins[b]) == (strength > 0.0) && rng.random::<f64>() < p_of(strength.abs())
        });
        let mut members = vec![Vec::new(); spins.len()];
        names.iter().enumerate().for_each(|(u, &name)| members[name].push(u));
        members.retain(|all| !all.is_empty() && all.iter().all(|u| self.free.binary_search(u).is_ok()));
        members
    }

    /// Grows the cluster of `root`, and shifts it unless it holds a pin.
    pub fn shift_cluster_of(&self, root: usize, spins: &mut [usize], rng: &mut Rng) {
        let (mut cluster, mut is_taken, mut done) = (vec![root], vec![false; spins.len()], 0);
        is_taken[root] = true;
        while let Some(&u) = cluster.get(done) {
            if self.free.binary_search(&u).is_err() {
                return;
            }
            for &(v, edge) in &self.around[u] {
                let strength = self.strengths[edge];
                if !is_taken[v]
                    && (spins[u] == spins[v]) == (strength > 0.0)
                    && rng.random::<f64>() < p_of(strength.abs())
                {
                    is_taken[v] = true;
                    cluster.push(v);
                }
            }
            done += 1;
        }
        self.shift(&cluster, spins, rng);
    }

    fn shift(&self, cluster: &[usize], spins: &mut [usize], rng: &mut Rng) {
        let field = |shift| cluster.iter().map(|&u| self.fields[u][(spins[u] + shift) % self.q]).sum();
        let shift = choose(self.q, field, rng);
        cluster.iter().for_each(|&u| spins[u] = (spins[u] + shift) % self.q);
    }
}

/// One of `0..q`, by the logarithms of their weights.
fn choose(q: usize, ln_weight: impl Fn(usize) -> f64, rng: &mut Rng) -> usize {
    let (first, mut total, mut chosen) = (ln_weight(0), 1.0, 0);
    for option in 1..q {
        let weight = (ln_weight(option) - first).min(600.0).exp();
        total += weight;
        if rng.random::<f64>() * total < weight {
            chosen = option;
        }
    }
    chosen
}

/// Proposals at random sites. Their number varies, so that no parity is kept.
pub fn metropolis(system: &System, spins: &mut [usize], rng: &mut Rng) {
    for _ in 0..system.free.len() + rng.random_range(0..2) {
        let u = system.any_free(rng);
        spins[u] = system.metropolis(u, spins, rng);
    }
}

pub fn heat_bath(system: &System, spins: &mut [usize], rng: &mut Rng) {
    system.free.iter().for_each(|&u| spins[u] = system.heat_bath(u, spins, rng));
}

/// Redraws the sites of each parity at once, which is right where the sides are even.
pub fn checkerboard(system: &System, spins: &mut [usize], rng: &mut Rng) {
    for parity in 0..2 {
        let old = spins.to_vec();
        let sites = (0..old.len()).filter(|u| (u % system.width + u / system.width) % 2 == parity);
        sites.for_each(|u| spins[u] = system.heat_bath(u, &old, rng));
    }
}

pub fn sw(system: &System, spins: &mut [usize], rng: &mut Rng) {
    system.percolate(spins, rng).iter().for_each(|cluster| system.shift(cluster, spins, rng));
}

pub fn wolff(system: &System, spins: &mut [usize], rng: &mut Rng) {
    system.shift_cluster_of(system.any_free(rng), spins, rng);
}

/// Parallel tempering with one more rung, at half the β, which takes `burn_in` steps from the start before it is used.
pub fn tempering(burn_in: usize) -> impl Fn(&System, &mut [usize], usize, &mut Rng) {
    move |system, spins, steps, rng| {
        let (hot, mut other) = (system.scaled(0.5), spins.to_vec());
        (0..burn_in).for_each(|_| [sw, heat_bath].iter().for_each(|step| step(&hot, &mut other, rng)));
        for _ in 0..steps {
            heat_bath(system, spins, rng);
            heat_bath(&hot, &mut other, rng);
            if rng.random::<f64>() < (0.5 * (system.ln_weight(&other) - system.ln_weight(spins))).exp() {
                spins.swap_with_slice(&mut other);
            }
        }
    }
}

/// H of a state as the protocol writes it, in the message's convention.
pub fn energy(message: &Message, state: &[i64]) -> f64 {
    let edge = |(edge, &[a, b]): (usize, &[usize; 2])| {
        let j = message.couplings.as_ref().map_or(1.0, |couplings| couplings[edge]);
        j * if message.ising { -(state[a] * state[b]) as f64 } else { f64::from(state[a] != state[b]) }
    };
    let field = |(u, &spin): (usize, &i64)| match &message.fields {
        None => 0.0,
        Some(Fields::Ising(fields)) => fields[u] * spin as f64,
        Some(Fields::Potts(rows)) => rows[u][spin as usize],
    };
    message.edges.iter().enumerate().map(edge).sum::<f64>() - state.iter().enumerate().map(field).sum::<f64>()
}

/// The answer of a sampler whose whole run is `run`. Without starts, runs begin with every free spin the first.
pub fn reply(message: &Message, run: impl Fn(&System, &mut [usize], usize, &mut Rng)) -> Reply {
    let (system, mut rng) = (System::new(message), Seed::new(message.seed.into()).rng());
    let mut blank = vec![-i64::from(message.ising); message.vertices];
    message.pinned.iter().for_each(|&(u, spin)| blank[u] = spin);
    let mut states = message.starts.clone().unwrap_or_else(|| vec![blank; message.runs.unwrap()]);
    for state in &mut states {
        let mut spins: Vec<_> = state.iter().map(|&spin| spin.max(0) as usize).collect();
        run(&system, &mut spins, message.steps, &mut rng);
        *state =
            spins.iter().map(|&spin| if message.ising { 2 * spin as i64 - 1 } else { spin as i64 }).collect();
    }
    Reply { energies: Some(states.iter().map(|state| energy(message, state)).collect()), states }
}

pub fn stepping(step: Step) -> impl Fn(&System, &mut [usize], usize, &mut Rng) {
    move |system, spins, steps, rng| (0..steps).for_each(|_| step(system, spins, rng))
}

pub fn audit_of(audit: &Audit, answer: impl Fn(&Message) -> Reply) -> Report {
    audit.run_batches(|message| Ok::<_, Error>(answer(message))).unwrap()
}

pub fn audit_step(audit: &Audit, step: Step) -> Report {
    audit_of(audit, |message| reply(message, stepping(step)))
}

/// An audit of Ising models on these lattices.
pub fn ising(lattices: &str) -> Audit {
    Audit { ising: true, lattices: Some(lattices.parse().unwrap()), ..Audit::default() }
}
