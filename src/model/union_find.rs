//! Connected components.

/// Disjoint sets of vertices. Each set is named by its least vertex.
#[derive(Clone, Debug)]
pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(vertices: usize) -> Self {
        Self((0..vertices as u32).collect())
    }

    /// The components of `vertices` vertices under `edges`.
    pub fn of(vertices: usize, edges: impl IntoIterator<Item = [usize; 2]>) -> Self {
        let mut sets = Self::new(vertices);
        for [a, b] in edges {
            sets.join(a, b);
        }
        sets
    }

    /// The least vertex joined to `vertex`.
    pub fn find(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] as usize != vertex {
            self.0[vertex] = self.0[self.0[vertex] as usize];
            vertex = self.0[vertex] as usize;
        }
        vertex
    }

    /// Joins two sets, and says whether they were apart.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b) as u32;
        a != b
    }

    pub fn count(&self) -> usize {
        self.0.iter().enumerate().filter(|&(vertex, &up)| vertex == up as usize).count()
    }
}
