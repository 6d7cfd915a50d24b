//! A model in parts, as a file, a command line or keywords give it.

use std::sync::Arc;

use super::{Boundary, CompleteTree, Coupling, Graph, Hamiltonian, Lattice, Model, Shape, Terms};
use crate::error::ensure;
use crate::numeric::Rational;
use crate::{Error, Result, limits};

/// The parts of a [`Model`], any of which may be missing. One draft can fill in for another, so a file serves a sweep.
///
/// ```
/// use swtree::Coupling;
/// use swtree::model::Draft;
///
/// let file = Draft::from_toml("ising = true\n[lattice]\nkind = 'square'\nsize = 4")?;
/// let warm = Draft { temperature: Some(Coupling::from_beta(0.2)?), ..Draft::default() };
/// assert_eq!(warm.or(&file)?.model()?.to_string(), "square:4x4, q = 2, β = 0.2, Ising convention");
/// # Ok::<(), swtree::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// q. The Ising convention needs none.
    pub q: Option<Rational>,
    /// β, or p = 1 − e^(−β).
    pub temperature: Option<Coupling>,
    /// The arity of a complete tree.
    pub arity: Option<usize>,
    /// Its height.
    pub height: Option<usize>,
    /// Its boundary, by default `mono`.
    pub boundary: Option<Boundary>,
    /// A lattice, in place of a tree.
    pub lattice: Option<Lattice>,
    /// Whether the lattice is open, whatever it says itself.
    pub open: Option<bool>,
    /// Any graph, in place of either.
    pub graph: Option<Arc<Graph>>,
    /// Whether the Ising convention holds, by default not.
    pub ising: Option<bool>,
    /// By default 1.
    pub couplings: Option<Terms>,
    /// By default 0.
    pub fields: Option<Terms>,
    /// In the absence of those, a number for each vertex, which acts there as [`Terms::Same`] does.
    pub vertex_fields: Option<Arc<[f64]>>,
}

impl Draft {
    /// This draft, with what it leaves out taken from `other`. A whole shape replaces one of another kind.
    ///
    /// # Errors
    /// If `other` lists couplings or fields for a shape that this replaces.
    pub fn or(self, other: &Self) -> Result<Self> {
        let has_fields = self.fields.is_some() || self.vertex_fields.is_some();
        let takes_couplings = self.couplings.is_none() && matches!(other.couplings, Some(Terms::Each(_)));
        let takes_fields =
            !has_fields && (matches!(other.fields, Some(Terms::Each(_))) || other.vertex_fields.is_some());
        // A graph without couplings says that they are 1, even if it has the same edges.
        let is_unweighted = self.graph.is_some() && takes_couplings;
        let is_whole = [self.arity.and(self.height).is_some(), self.lattice.is_some(), self.graph.is_some()];
        let none = Self::default();
        let [tree, lattice, graph] =
            is_whole.map(|is_kind| if is_kind || !is_whole.contains(&true) { other } else { &none });
        let merged = Self {
            q: self.q.or_else(|| other.q.clone()),
            temperature: self.temperature.or_else(|| other.temperature.clone()),
            arity: self.arity.or(tree.arity),
            height: self.height.or(tree.height),
            boundary: self.boundary.or_else(|| tree.boundary.clone()),
            lattice: self.lattice.or(lattice.lattice),
            open: self.open.or(lattice.open),
            graph: self.graph.or_else(|| graph.graph.clone()),
            ising: self.ising.or(other.ising),
            couplings: self.couplings.or_else(|| other.couplings.clone()),
            fields: if has_fields { self.fields } else { other.fields.clone() },
            vertex_fields: if has_fields { self.vertex_fields } else { other.vertex_fields.clone() },
        };
        let layout = |draft: &Self| (draft.arity, draft.height, draft.lattice.map(|it| it.periodic(true)));
        ensure!(
            !(takes_couplings || takes_fields)
                || other.shape().is_err()
                || !is_unweighted
                    && layout(&merged) == layout(other)
                    && merged.graph.as_ref().map(|it| it.edges())
                        == other.graph.as_ref().map(|it| it.edges()),
            Invalid,
            "the couplings or fields are listed for the shape that is being replaced; give new ones too"
        );
        Ok(merged)
    }

    /// The shape, if exactly one is given.
    pub fn shape(&self) -> Result<Shape> {
        let is_tree = self.arity.is_some() || self.height.is_some() || self.boundary.is_some();
        ensure!(self.open != Some(true) || self.lattice.is_some(), Invalid, "only a lattice can be open");
        let refuse = |cause: &str| Err(Error::Invalid(cause.into()));
        match (&self.lattice, &self.graph, self.arity.zip(self.height)) {
            (Some(_), Some(_), _) => refuse("give a lattice or a graph, not both"),
            (Some(_), ..) | (_, Some(_), _) if is_tree => {
                refuse("only a complete tree has an arity, a height and a boundary")
            }
            (Some(lattice), ..) => Ok(self.open.map_or(*lattice, |open| lattice.periodic(!open)).into()),
            (_, Some(graph), _) => Ok(Shape::Graph(graph.clone())),
            (.., Some((arity, height))) => {
                CompleteTree::new(arity, height, self.boundary.clone().unwrap_or(Boundary::Mono))
                    .map(Shape::from)
            }
            _ => refuse("the model needs an arity and a height, a lattice, or a graph"),
        }
    }

    pub(super) fn hamiltonian(&self) -> Hamiltonian {
        let usual = Hamiltonian::POTTS;
        Hamiltonian {
            ising: self.ising.unwrap_or(usual.ising),
            couplings: self.couplings.clone().unwrap_or(usual.couplings),
            fields: self.fields.clone().unwrap_or(usual.fields),
        }
    }

    /// q, as given or as the Ising convention implies it.
    pub(crate) fn implied_q(&self) -> Option<Rational> {
        self.q.clone().or_else(|| (self.ising == Some(true)).then(|| 2.into()))
    }

    /// The model, if the parts make one.
    pub fn model(&self) -> Result<Model> {
        let missing = |what: &str| Error::Invalid(format!("the model needs {what}"));
        let q = self.implied_q().ok_or_else(|| missing("q"))?;
        let temperature = self.temperature.clone().ok_or_else(|| missing("beta or p"))?;
        ensure!(
            self.ising != Some(true) || temperature.given_beta().is_some(),
            Invalid,
            "in the Ising convention give beta: p could mean 1 - e^(-beta) or 1 - e^(-2 beta)"
        );
        let mut hamiltonian = self.hamiltonian();
        if let (None, Some(fields)) = (&self.fields, &self.vertex_fields) {
            let each = hamiltonian.fields_per_vertex(q.to_f64().value() as usize).max(1);
            let fits = fields.len().saturating_mul(each) <= limits::GRAPH_SIZE;
            ensure!(fits, TooLarge, "the fields have at most {} numbers, q a vertex", limits::GRAPH_SIZE);
            let rows =
                fields.iter().flat_map(|&h| std::iter::once(h).chain(std::iter::repeat_n(0.0, each - 1)));
            hamiltonian.fields = Terms::Each(rows.collect());
        }
        Model::general(q, temperature, self.shape()?, hamiltonian.into())
    }
}

impl From<&Model> for Draft {
    fn from(model: &Model) -> Self {
        let Hamiltonian { ising, couplings, fields } = model.hamiltonian().clone();
        Self {
            q: Some(model.q().clone()),
            temperature: Some(model.temperature().clone()),
            ising: Some(ising),
            couplings: Some(couplings),
            fields: Some(fields),
            ..model.shape().into()
        }
    }
}

impl From<&Shape> for Draft {
    fn from(shape: &Shape) -> Self {
        let none = Self::default();
        match shape {
            Shape::Tree(tree) => Self {
                arity: Some(tree.arity()),
                height: Some(tree.height()),
                boundary: Some(tree.boundary().clone()),
                ..none
            },
            Shape::Graph(graph) => match graph.lattice() {
                Some(&lattice) => Self { lattice: Some(lattice), open: Some(!lattice.is_periodic()), ..none },
                None => Self { graph: Some(graph.clone()), ..none },
            },
        }
    }
}
