//! Besag's coding: the spins of one colour are independent, given the others.

use std::collections::VecDeque;

use crate::model::Graph;
use crate::progress;

/// The free vertices, in sets that hold no two neighbours. Colouring greedily in breadth-first order takes two colours
/// where two will do.
pub(super) fn colour_classes(graph: &Graph) -> Vec<Vec<usize>> {
    const UNSEEN: u32 = u32::MAX;
    let (mut colour, mut queue) = (vec![UNSEEN; graph.vertices()], VecDeque::new());
    // The last vertex that found each colour on a neighbour.
    let mut taken = Vec::new();
    for &root in graph.free() {
        queue.extend((colour[root] == UNSEEN).then_some(root));
        while let Some(u) = queue.pop_front() {
            if u.is_multiple_of(1 << 16) {
                progress::checkpoint();
            }
            for v in graph.neighbours(u).filter(|&v| graph.pin(v).is_none()) {
                if let Some(last) = taken.get_mut(colour[v] as usize) {
                    *last = u;
                } else if colour[v] == UNSEEN {
                    colour[v] = UNSEEN - 1;
                    queue.push_back(v);
                }
            }
            let first = taken.iter().position(|&last| last != u).unwrap_or(taken.len());
            taken.resize(taken.len().max(first + 1), u);
            colour[u] = first as u32;
        }
    }
    let mut classes = vec![Vec::new(); taken.len()];
    graph.free().iter().for_each(|&u| classes[colour[u] as usize].push(u));
    classes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Lattice;

    #[test]
    fn the_colours_are_enough_and_few() {
        let of = |text: &str| colour_classes(&text.parse::<Lattice>().unwrap().into()).len();
        assert_eq!(["chain:1", "square:24", "cubic:4", "chain:9"].map(of), [1, 2, 2, 3]);
        assert!((3..=4).contains(&of("square:5")) && (3..=6).contains(&of("triangular:6")));
        assert_eq!(colour_classes(&Graph::complete(7).unwrap()).len(), 7);
    }
}
