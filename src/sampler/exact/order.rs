//! Orders in which to eliminate the free vertices.
//!
//! The best order is NP-hard to find, so a few heuristics compete. The choice only steers: a poor order costs time,
//! never truth.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use crate::model::{Graph, Lattice};
use crate::progress;
use crate::random::{Seed, Source};

/// Entries for each vertex that cost about as much as a greedy search, which is then not worth making.
const WORTH_A_SEARCH: f64 = 256.0;
/// Ways in which the minimum-fill heuristic breaks its ties, on a graph that is small enough.
const TIE_BREAKS: u64 = 8;
/// A greedy order holds a set for each vertex, which on a larger graph takes minutes and gigabytes.
const SEARCHED_EDGES: usize = 1 << 21;
/// Vertices that all those attempts together may order. Where no order is in sight on a large graph, the refusal
/// should come at once.
const TIE_BREAK_VERTICES: f64 = 8192.0;

/// The elimination of one vertex.
#[derive(Clone, Debug)]
pub(super) struct Bucket {
    pub vertex: usize,
    /// The later buckets whose spins the sum over this vertex depends on, in order. The sum goes to the first.
    pub scope: Vec<u32>,
}

/// The buckets of all free vertices. The first free vertex is eliminated last.
#[derive(Clone, Debug)]
pub(super) struct Order {
    pub buckets: Vec<Bucket>,
    /// The terms of all the sums together.
    pub terms: f64,
}

impl Order {
    /// The cheapest order found in which no scope has more than `widest` vertices.
    pub fn find(graph: &Graph, lattice: Option<&Lattice>, q: usize, widest: usize) -> Option<Self> {
        let sweeps = sweeps(graph, lattice);
        let cheaper = |best: Option<Self>, vertices: Vec<usize>| {
            progress::checkpoint();
            let most = best.as_ref().map_or(f64::INFINITY, |best| best.terms);
            Self::of(graph, &vertices, q, widest, most).or(best)
        };
        let n = graph.free().len() as f64;
        let is_cheap =
            |best: &Option<Self>, each: f64| best.as_ref().is_some_and(|best| best.terms <= each * n);
        let mut best = sweeps.iter().cloned().fold(None, cheaper);
        if is_cheap(&best, WORTH_A_SEARCH.max((q as f64).powi(2))) || graph.edges().len() > SEARCHED_EDGES {
            return best;
        }
        // A sweep is hard to beat across a lattice, but gains when the vertices of low degree have gone before it.
        let greedy = greedy(graph, widest, |neighbours, u| (neighbours[u].len(), u));
        let mut cuts: Vec<_> = [2, 3, 4, 6, 9, widest]
            .map(|most| greedy.iter().take_while(|&&(_, degree)| degree <= most).count())
            .into();
        cuts.dedup();
        for cut in cuts {
            let first = || greedy[..cut].iter().map(|step| step.0);
            best = sweeps.iter().map(|sweep| completed(graph, first(), sweep)).fold(best, cheaper);
        }
        for attempt in 0..TIE_BREAKS {
            if is_cheap(&best, WORTH_A_SEARCH * (8 << attempt) as f64)
                || n * (attempt + 1) as f64 > TIE_BREAK_VERTICES
            {
                break;
            }
            let mut stream = Seed::new(attempt).stream();
            let ties: Vec<_> = (0..graph.vertices()).map(|_| stream.uniform(1 << 30)).collect();
            let greedy = self::greedy(graph, widest, |neighbours, u| (fill(neighbours, u, widest), ties[u]));
            best = cheaper(best, completed(graph, greedy.iter().map(|step| step.0), &sweeps[0]));
        }
        best
    }

    /// The buckets of `vertices` in turn, unless a scope is wider than `widest` or the terms reach `most`.
    fn of(graph: &Graph, vertices: &[usize], q: usize, widest: usize, most: f64) -> Option<Self> {
        let places = places(graph, vertices.iter().copied());
        let mut buckets: Vec<_> =
            vertices.iter().map(|&vertex| Bucket { vertex, scope: Vec::new() }).collect();
        let mut terms = 0.0;
        for place in 0..buckets.len() {
            let (bucket, later) = buckets[place..].split_first_mut()?;
            let neighbours = graph.neighbours(bucket.vertex).filter_map(|v| places[v]);
            bucket.scope.extend(neighbours.filter(|&other| other as usize > place));
            bucket.scope.sort_unstable();
            bucket.scope.dedup();
            terms += (q as f64).powi(bucket.scope.len() as i32 + 1);
            (bucket.scope.len() <= widest && terms < most).then_some(())?;
            if let Some((&next, others)) = bucket.scope.split_first() {
                later[next as usize - place - 1].scope.extend(others);
            }
        }
        Some(Self { buckets, terms })
    }
}

/// The place of each vertex among `vertices`.
pub(super) fn places(graph: &Graph, vertices: impl Iterator<Item = usize>) -> Vec<Option<u32>> {
    let mut places = vec![None; graph.vertices()];
    vertices.zip(0..).for_each(|(u, place)| places[u] = Some(place));
    places
}

/// `first`, then the other vertices as `sweep` has them.
fn completed(graph: &Graph, first: impl Iterator<Item = usize> + Clone, sweep: &[usize]) -> Vec<usize> {
    let places = places(graph, first.clone());
    first.chain(sweep.iter().copied().filter(|&u| places[u].is_none())).collect()
}

/// Orders that pass across the graph behind one front, and end at the first free vertex.
fn sweeps(graph: &Graph, lattice: Option<&Lattice>) -> Vec<Vec<usize>> {
    let (root, inward) = (graph.free()[0], breadth_first(graph, graph.free()[0]));
    let mut numbered = graph.free().to_vec();
    if let Some(sides) = lattice.map(Lattice::sides) {
        // Slice by slice along the longest side.
        let longest = (0..sides.len()).max_by_key(|&axis| sides[axis]).unwrap_or(0);
        let stride: usize = sides[..longest].iter().product();
        numbered.sort_by_key(|u| u / stride % sides[longest]);
    }
    // The first vertex may lie in the middle, and the farthest from it lies at an end.
    let mut across = breadth_first(graph, inward[inward.len() - 1]);
    across.sort_by_key(|&u| u != root);
    [inward, numbered, across].map(|outward| outward.into_iter().rev().collect()).into()
}

/// The free vertices by their distance from `first`, and then the other components likewise.
fn breadth_first(graph: &Graph, first: usize) -> Vec<usize> {
    let mut is_seen: Vec<_> = (0..graph.vertices()).map(|u| graph.pin(u).is_some()).collect();
    let mut is_new = |u: &usize| !std::mem::replace(&mut is_seen[*u], true);
    let (mut order, mut done) = (Vec::with_capacity(graph.free().len()), 0);
    for &start in [first].iter().chain(graph.free()) {
        order.extend(Some(start).filter(&mut is_new));
        while let Some(&u) = order.get(done) {
            order.extend(graph.neighbours(u).filter(&mut is_new));
            done += 1;
        }
    }
    order
}

/// The edges that the elimination of `u` would add.
fn fill(neighbours: &[HashSet<usize>], u: usize, widest: usize) -> usize {
    let around = &neighbours[u];
    if around.len() > widest {
        return usize::MAX;
    }
    around.iter().map(|&a| around.iter().filter(|&&b| a < b && !neighbours[a].contains(&b)).count()).sum()
}

/// Eliminates the vertex of least `score` again and again, until that one has over `widest` neighbours. Lists each
/// with the neighbours that it had then. The first free vertex is left.
fn greedy(
    graph: &Graph,
    widest: usize,
    score: impl Fn(&[HashSet<usize>], usize) -> (usize, usize),
) -> Vec<(usize, usize)> {
    let is_free = |u: usize| graph.pin(u).is_none();
    let mut neighbours: Vec<HashSet<_>> = (0..graph.vertices())
        .map(|u| graph.neighbours(u).filter(|&v| is_free(u) && is_free(v)).collect())
        .collect();
    let mut is_left: Vec<_> = (0..graph.vertices()).map(|u| is_free(u) && u != graph.free()[0]).collect();
    let mut queue: BinaryHeap<_> =
        graph.free().iter().map(|&u| Reverse((score(&neighbours, u), u))).collect();
    let mut order = Vec::new();
    while let Some(Reverse((queued, u))) = queue.pop() {
        if !is_left[u] {
            continue;
        }
        let present = score(&neighbours, u);
        if present > queued {
            queue.push(Reverse((present, u)));
            continue;
        }
        if neighbours[u].len() > widest {
            break;
        }
        let around = std::mem::take(&mut neighbours[u]);
        for &a in &around {
            neighbours[a].remove(&u);
            neighbours[a].extend(around.iter().filter(|&&b| b != a));
        }
        queue.extend(around.iter().map(|&a| Reverse((score(&neighbours, a), a))));
        is_left[u] = false;
        order.push((u, around.len()));
        if order.len() % 4096 == 0 {
            progress::checkpoint();
        }
    }
    order
}
