//! Graphs from edge lists, as networkx, pandas, NumPy, solvers and people write them. `docs/files.md` has the rules.

mod columns;
mod layout;
mod listing;
#[cfg(test)]
mod random_tests;
#[cfg(test)]
mod tests;
mod top;

use std::path::Path;
use std::sync::Arc;

pub use self::layout::{BothWays, FirstLine, Layout, Loops};
use self::listing::Listing;
use super::{Draft, Graph, Spin, Terms};
use crate::Result;
use crate::error::ensure;
use crate::files::Table;

/// A graph that was read from a file with an edge a line: two vertices, and perhaps a coupling.
///
/// The vertices are those that the file names or counts. They are numbered from 0 in the natural order of their
/// names, and the edges are sorted, so the order of the lines makes no difference.
///
/// ```
/// use swtree::Coupling;
/// use swtree::model::{Draft, EdgeList};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("path.edges");
/// std::fs::write(&path, "3 2 {'weight': -0.5}\n1 2 {}\n").unwrap();
/// let list = EdgeList::load(&path)?;
/// assert_eq!(list.names, ["1", "2", "3"]);
/// assert_eq!(list.graph.edges(), [[0, 1], [1, 2]]);
/// assert_eq!(list.couplings, Some(vec![1.0, -0.5]));
///
/// let law = Draft { ising: Some(true), temperature: Some(Coupling::from_beta(0.4)?), ..list.into() };
/// assert_eq!(law.model()?.potts()?.energy(&[1, 1, 1]), -0.5);
/// # Ok::<(), swtree::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EdgeList {
    /// The graph.
    pub graph: Graph,
    /// The coupling of each edge, if the file gives any.
    pub couplings: Option<Vec<f64>>,
    /// The field at each vertex, if the file gives any as [`Loops::Fields`].
    pub fields: Option<Vec<f64>>,
    /// The name of each vertex.
    pub names: Vec<String>,
    /// What the file's writer may not expect of the way in which it was read.
    pub notes: Vec<String>,
}

/// An edge as it was listed.
#[derive(Clone, Copy)]
struct Edge {
    ends: [u32; 2],
    coupling: Option<f64>,
    line: usize,
}

impl EdgeList {
    /// Reads text, or an `.npy` array of two or three columns. What could be read in two ways is refused with its line.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Table::open(path)?, &Layout::default())
    }

    /// Likewise, with what the table does not say of itself.
    pub fn read(table: Table, layout: &Layout) -> Result<Self> {
        table.read(|table| {
            let listing = Listing::read(table, layout)?;
            let notes = listing.notes();
            Ok(Self { notes, ..Self::new(listing, &[], layout)? })
        })
    }

    /// The graph whose edges have named attributes, as in networkx. Its vertices and edges keep their order.
    pub fn from_attributes(
        names: Vec<String>,
        edges: impl IntoIterator<Item = ([u32; 2], Vec<(String, String)>)>,
        pinned: &[(usize, Spin)],
        layout: &Layout,
    ) -> Result<Self> {
        let edge = |((ends, attributes), line): ((_, Vec<(String, String)>), _)| {
            let ends: [u32; 2] = ends;
            ensure!(ends.iter().all(|&end| (end as usize) < names.len()), Invalid, "an edge has no vertex");
            let coupling = layout.coupling(&Vec::from_iter(attributes.iter().map(|it| (&*it.0, &*it.1))));
            let [a, b] = ends.map(|end| &names[end as usize]);
            Ok(Edge { ends, coupling: coupling.map_err(|why| why.within(format!("edge {a}, {b}")))?, line })
        };
        let edges = edges.into_iter().zip(1..).map(edge).collect::<Result<_>>()?;
        Self::new(Listing { names, edges }, pinned, layout)
    }

    fn new(Listing { names, mut edges }: Listing, pinned: &[(usize, Spin)], layout: &Layout) -> Result<Self> {
        let sign = if layout.negate { -1.0 } else { 1.0 };
        let mut fields = None;
        let is_field = |edge: &mut Edge| edge.ends[0] == edge.ends[1] && edge.coupling.is_some();
        for edge in edges.extract_if(.., |edge| is_field(edge) && layout.loops != Some(Loops::Edges)) {
            let (vertex, value) = (edge.ends[0] as usize, edge.coupling.unwrap_or(0.0));
            let doubt = "could be a field or a loop; give --loops fields or --loops edges";
            ensure!(
                layout.loops.is_some(),
                Invalid,
                "{value} from vertex {:.40} to itself {doubt}",
                names[vertex]
            );
            fields.get_or_insert_with(|| vec![0.0; names.len()])[vertex] += sign * value;
        }
        // As in networkx, an edge without a weight has the weight 1.
        let has_couplings = layout.negate || edges.iter().any(|edge| edge.coupling.is_some());
        let couplings =
            has_couplings.then(|| edges.iter().map(|it| sign * it.coupling.unwrap_or(1.0)).collect());
        let ends = edges.iter().map(|edge| edge.ends.map(|end| end as usize)).collect();
        drop(edges);
        let graph = Graph::new(names.len(), ends, pinned)?.named(&names);
        Ok(Self { graph, couplings, fields, names, notes: Vec::new() })
    }
}

impl From<EdgeList> for Draft {
    fn from(list: EdgeList) -> Self {
        Self {
            graph: Some(Arc::new(list.graph)),
            couplings: list.couplings.map(Terms::Each),
            vertex_fields: list.fields.map(Into::into),
            ..Self::default()
        }
    }
}
