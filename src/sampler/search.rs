//! Whether the ends of an edge are joined without it, by a search from both in turn (Elçi and Weigel).
//!
//! The side that has done less goes on. So a search costs about twice the smaller cluster at most, and ends early on a
//! short cycle.

use crate::model::RandomCluster;

/// The work of a side that has found a ghost, and so never moves again.
const AT_A_GHOST: usize = usize::MAX;

/// Work space for searches.
#[derive(Clone, Debug, Default)]
pub struct TwoSidedSearch {
    /// For each vertex, twice the number of the last search that saw it, plus the side that did.
    marks: Vec<u64>,
    searches: u64,
    queues: [Vec<u32>; 2],
}

impl TwoSidedSearch {
    /// Whether the ends of `edge` are joined without it.
    pub fn bypasses(&mut self, law: &RandomCluster, open: &[bool], edge: usize) -> bool {
        let graph = law.graph();
        let degree = |u| graph.neighbours(u).len();
        let passes = |_, _, through: usize| open[through] && through != edge;
        self.stranded(graph.vertices(), graph.edges()[edge], degree, |u| graph.incident(u), passes).is_none()
    }

    /// The side, 0 or 1, that saw all its cluster without finding the other side or a ghost. None if the ends are joined.
    ///
    /// Numbers from `vertices` up are ghosts, which are all joined to each other. `arcs` gives each neighbour of a vertex
    /// with the edge to it, and `passes` says whether a side may go to that neighbour by that edge.
    #[inline]
    pub fn stranded<A: Iterator<Item = (usize, usize)>>(
        &mut self,
        vertices: usize,
        ends: [usize; 2],
        degree: impl Fn(usize) -> usize,
        arcs: impl Fn(usize) -> A,
        mut passes: impl FnMut(usize, usize, usize) -> bool,
    ) -> Option<usize> {
        if ends[0] == ends[1] {
            return None;
        }
        let Self { marks, searches, queues } = self;
        marks.resize(vertices, 0);
        *searches += 1;
        let own = [2 * *searches, 2 * *searches + 1];
        // Each side's place in its queue, and the edges that it will have looked at once it is past that vertex. Paying
        // in advance makes a hub, such as a wired boundary, wait while the other side can move.
        let (mut done, mut work) = ([0; 2], [AT_A_GHOST; 2]);
        for side in (0..2).filter(|&side| ends[side] < vertices) {
            queues[side].clear();
            queues[side].push(ends[side] as u32);
            marks[ends[side]] = own[side];
            work[side] = degree(ends[side]);
        }
        while work != [AT_A_GHOST; 2] {
            let side = usize::from(work[1] < work[0]);
            for (v, edge) in arcs(queues[side][done[side]] as usize) {
                if !passes(side, v, edge) {
                    continue;
                }
                match marks.get_mut(v) {
                    Some(mark) if *mark == own[side] => {}
                    Some(mark) if *mark == own[1 - side] => return None,
                    Some(mark) => {
                        *mark = own[side];
                        queues[side].push(v as u32);
                    }
                    None => work[side] = AT_A_GHOST,
                }
            }
            done[side] += 1;
            match queues[side].get(done[side]) {
                _ if work[side] == AT_A_GHOST => {}
                Some(&next) => work[side] += degree(next as usize),
                None => return Some(side),
            }
        }
        None
    }
}
