//! Models, from the parts that keywords give.

use std::path::PathBuf;

use numpy::{PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use swtree::files::Table;
use swtree::model::{Draft, Terms};
use swtree::{Coupling, Error, Rational};

use crate::job::Result;

/// Reads a fraction as Python prints it.
pub fn fraction(text: &str) -> swtree::Result<Rational> {
    text.parse().map_err(|_| Error::Invalid(format!("{text:?} is not a fraction")))
}

/// A table with `width` columns, row by row.
pub fn table<T: numpy::Element>(
    py: Python<'_>,
    cells: Vec<T>,
    width: usize,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    let rows = cells.len() / width;
    numpy::PyArray1::from_vec(py, cells).reshape([rows, width])
}

pub fn rows<T: numpy::Element + Clone>(table: &PyReadonlyArray2<T>) -> Vec<Vec<T>> {
    table.as_array().rows().into_iter().map(|row| row.to_vec()).collect()
}

pub fn edge_array<'py>(py: Python<'py>, edges: &[[usize; 2]]) -> PyResult<Bound<'py, PyArray2<i64>>> {
    table(py, edges.as_flattened().iter().map(|&end| end as i64).collect(), 2)
}

#[derive(FromPyObject)]
enum Numbers<'py> {
    Each(PyReadonlyArray1<'py, f64>),
    Same(f64),
}

impl From<Numbers<'_>> for Terms {
    fn from(numbers: Numbers) -> Self {
        match numbers {
            Numbers::Each(values) => Self::Each(values.as_array().to_vec()),
            Numbers::Same(value) => Self::Same(value),
        }
    }
}

#[pyclass(frozen, module = "swtree._native")]
pub struct EdgeList(swtree::model::EdgeList);

#[pymethods]
impl EdgeList {
    #[new]
    fn new(path: PathBuf, layout: Layout) -> Result<Self> {
        Ok(Self(swtree::model::EdgeList::read(Table::open(path)?, &layout.parsed()?)?))
    }

    #[staticmethod]
    fn from_attributes(
        names: Vec<String>,
        edges: Vec<([u32; 2], Attributes)>,
        pinned: Vec<(usize, usize)>,
        layout: Layout,
    ) -> Result<Self> {
        Ok(Self(swtree::model::EdgeList::from_attributes(names, edges, &pinned, &layout.parsed()?)?))
    }

    fn names(&self) -> Vec<String> {
        self.0.names.clone()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes.clone()
    }
}

type Attributes = Vec<(String, String)>;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Layout {
    columns: Vec<String>,
    first_line: Option<String>,
    loops: Option<String>,
    both_ways: Option<String>,
    negate: bool,
}

impl Layout {
    fn parsed(self) -> swtree::Result<swtree::model::Layout> {
        Ok(swtree::model::Layout {
            columns: self.columns,
            first_line: self.first_line.as_deref().map(str::parse).transpose()?,
            loops: self.loops.as_deref().map(str::parse).transpose()?,
            both_ways: self.both_ways.as_deref().map(str::parse).transpose()?,
            negate: self.negate,
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Parts<'py> {
    q: Option<String>,
    beta: Option<f64>,
    p: Option<String>,
    arity: Option<usize>,
    height: Option<usize>,
    boundary: Option<String>,
    lattice: Option<String>,
    open: Option<bool>,
    graph: Option<PyRef<'py, EdgeList>>,
    ising: Option<bool>,
    couplings: Option<Numbers<'py>>,
    fields: Option<Numbers<'py>>,
}

impl Parts<'_> {
    fn draft(self) -> swtree::Result<Draft> {
        let temperature = match (self.beta, self.p) {
            (Some(_), Some(_)) => Some(Err(Error::Invalid("give beta or p, not both".into()))),
            (beta, p) => beta.map(Coupling::from_beta).or(p.map(|p| Coupling::from_p(fraction(&p)?))),
        };
        let graph = self.graph.map(|list| Draft::from(list.0.clone())).unwrap_or_default();
        Ok(Draft {
            q: self.q.as_deref().map(fraction).transpose()?,
            temperature: temperature.transpose()?,
            arity: self.arity,
            height: self.height,
            boundary: self.boundary.as_deref().map(str::parse).transpose()?,
            lattice: self.lattice.as_deref().map(str::parse).transpose()?,
            open: self.open,
            ising: self.ising,
            couplings: self.couplings.map(Terms::from).or(graph.couplings),
            fields: self.fields.map(Terms::from),
            vertex_fields: graph.vertex_fields,
            graph: graph.graph,
        })
    }
}

/// What the parts override.
#[derive(FromPyObject)]
enum Base<'py> {
    Model(PyRef<'py, Model>),
    File(PathBuf),
}

#[pyclass(frozen, eq, module = "swtree._native")]
#[derive(PartialEq)]
pub struct Model(pub swtree::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(base: Option<Base>, parts: Parts) -> Result<Self> {
        let base = match base {
            None => Draft::default(),
            Some(Base::Model(model)) => Draft::from(&model.0),
            Some(Base::File(path)) => Draft::load(path)?,
        };
        Ok(Self(parts.draft()?.or(&base)?.model()?))
    }

    #[staticmethod]
    fn from_toml(text: &str) -> Result<Self> {
        Ok(Self(swtree::Model::from_toml(text)?))
    }

    fn to_toml(&self) -> String {
        self.0.to_toml()
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        Ok(self.0.save(path)?)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn q(&self) -> String {
        self.0.q().to_string()
    }

    fn beta(&self) -> f64 {
        self.0.beta()
    }

    fn ising(&self) -> bool {
        self.0.is_ising()
    }

    /// In decimal, since a tall tree's fits no machine word.
    fn vertices(&self) -> String {
        self.0.vertices().to_string()
    }

    fn sides(&self) -> Option<Vec<usize>> {
        self.0.lattice().map(|lattice| lattice.sides().to_vec())
    }

    fn edges<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyArray2<i64>>> {
        Ok(edge_array(py, self.0.graph()?.edges())?)
    }
}
