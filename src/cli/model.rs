//! A model from flags or from a file, and the lists and ranges that `gap` and `mix` take.

use std::path::PathBuf;

use super::saving::aside;
use crate::analysis::{Boundaries, Family, Subject};
use crate::error::{ensure, excerpt};
use crate::files::Table;
use crate::model::{BothWays, Coupling, Draft, EdgeList, FirstLine, Layout, Loops, Model, Shape, Terms};
use crate::numeric::Rational;
use crate::numeric::parse_rational;
use crate::{Error, Result, limits};

const ALL: &str = Family::ALL;
const ANY: &str = Family::ANY;
const WORST: &str = Subject::WORST;

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Model")]
pub(super) struct ModelArgs {
    /// The arity of a complete tree
    #[arg(short = 'd', long, value_name = "D", allow_hyphen_values = true)]
    arity: Option<usize>,
    /// Its height; 0 is one vertex
    #[arg(long, value_name = "H", allow_hyphen_values = true)]
    height: Option<String>,
    #[command(flatten)]
    pub law: LawArgs,
    /// mono, wired, free, random:SEED, a pattern as in repeat:0,1, or the spins from the left, as in 0,1,1,0 [default: mono]
    #[arg(long, allow_hyphen_values = true)]
    boundary: Option<String>,
    /// In place of a tree: chain:9, square:4x6, triangular:3x4 or cubic:2x2x3
    #[arg(long, value_name = "KIND:SIZE")]
    pub lattice: Option<String>,
    /// The lattice does not wrap round
    #[arg(long)]
    pub open: bool,
    /// In place of a tree: an edge list, as networkx writes it, with an optional third column of couplings
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// Its two columns of vertices, and perhaps the coupling's: by name, or by position from 1
    #[arg(long, value_name = "A,B[,C]", value_delimiter = ',', requires = "graph")]
    columns: Vec<String>,
    /// What its first line is, where that is in doubt: edge, header or sizes
    #[arg(long, value_name = "WHAT", requires = "graph")]
    first_line: Option<FirstLine>,
    /// What its lines `i i x` are: fields or edges
    #[arg(long, value_name = "WHAT", requires = "graph")]
    loops: Option<Loops>,
    /// How an edge counts if it lists all in both directions: once or twice
    #[arg(long, value_name = "COUNT", requires = "graph")]
    both_ways: Option<BothWays>,
    /// Its numbers are for H = +sum J s s' + sum h s, as in max-cut and annealing instances
    #[arg(long, requires = "graph", conflicts_with = "coupling")]
    negate: bool,
    /// The coupling of every edge, of either sign [default: 1]
    #[arg(long, value_name = "J", allow_hyphen_values = true)]
    coupling: Option<String>,
    /// The field on every vertex: on spin 0, or on +1 under --ising [default: 0]
    #[arg(long, value_name = "H", allow_hyphen_values = true)]
    field: Option<String>,
    /// Two spins, -1 and +1, with the energy -sum J s s' - sum h s
    #[arg(long)]
    pub ising: bool,
    /// A model file; the flags above override it
    // Only `audit` lets it be repeated, and takes the files one by one.
    #[arg(long, value_name = "FILE", action = clap::ArgAction::Set)]
    pub model: Vec<PathBuf>,
}

/// q and the coupling.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub(super) struct LawArgs {
    /// The number of spins; any positive number for the rc-* chains
    #[arg(short, long, allow_hyphen_values = true)]
    pub q: Option<String>,
    /// The inverse temperature: an edge whose ends differ weighs exp(-B J)
    #[arg(long, value_name = "B", allow_hyphen_values = true)]
    pub beta: Option<String>,
    /// 1 - exp(-beta), as a decimal or a fraction such as 3/5
    #[arg(long, allow_hyphen_values = true, conflicts_with = "beta")]
    p: Option<String>,
}

fn needed<T>(value: Option<T>, flag: &str) -> Result<T> {
    value.ok_or_else(|| Error::Invalid(format!("the model needs {flag}, or else --model FILE")))
}

/// Expands `1,4..6` or `0.5..2:0.25` to its values, as text. A range includes both its ends.
fn expand(name: &str, text: &str) -> Result<Vec<String>> {
    let mut values = Vec::new();
    for item in text.split(',').map(str::trim) {
        let Some((first, rest)) = item.split_once("..") else {
            values.push(item.to_string());
            continue;
        };
        let (last, step) =
            rest.trim_start_matches('=').split_once(':').unwrap_or((rest.trim_start_matches('='), "1"));
        let [first, last, step] = [first, last, step].map(|part| parse_rational(name, part));
        let (first, last, step) = (first?, last?, step?);
        ensure!(
            step > Rational::ZERO && first <= last,
            Invalid,
            "the range {:?} is empty; write FIRST..LAST:STEP",
            excerpt(item)
        );
        let range = std::iter::successors(Some(first), |value| Some(value + &step))
            .take_while(|value| *value <= last);
        let typed = |value: Rational| {
            if name == "beta" { value.to_f64().value().to_string() } else { value.to_string() }
        };
        values.extend(range.take(limits::ROWS + 1).map(typed));
        ensure!(values.len() <= limits::ROWS, TooLarge, "a table has at most {} rows", limits::ROWS);
    }
    Ok(values)
}

/// The values of a flag that takes a list, or one `None` if it was not given.
fn listed<T>(name: &str, text: &Option<String>, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<Option<T>>> {
    match text {
        Some(text) => expand(name, text)?.iter().map(|value| parse(value).map(Some)).collect(),
        None => Ok(vec![None]),
    }
}

fn height_or_all(text: &str) -> Result<Option<usize>> {
    if text.eq_ignore_ascii_case(ALL) {
        return Ok(None);
    }
    let (most, shown) = (limits::PATH_HEIGHT, excerpt(text));
    text.parse().map(Some).map_err(|_| {
        Error::Invalid(format!("the height must be a whole number from 0 to {most}, not {shown:?}"))
    })
}

/// The one item of a list.
pub(super) fn only<T>(items: Vec<T>) -> Result<T> {
    let [item] = items.try_into().map_err(|_| {
        Error::Invalid("only `gap` and `mix` take lists and ranges; write decimals with a point".into())
    })?;
    Ok(item)
}

impl LawArgs {
    pub fn q(&self) -> Result<Rational> {
        parse_rational("q", needed(self.q.as_ref(), "-q")?)
    }

    pub fn couplings(&self) -> Result<Vec<Coupling>> {
        self.temperatures()?.into_iter().map(|given| needed(given, "--beta or --p")).collect()
    }

    fn temperatures(&self) -> Result<Vec<Option<Coupling>>> {
        match &self.p {
            Some(_) => listed("p", &self.p, |p| Coupling::from_p(parse_rational("p", p)?)),
            None => listed("beta", &self.beta, Coupling::parse_beta),
        }
    }
}

impl ModelArgs {
    /// Whether any model flag was given.
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    fn has_boundary(&self, name: &str) -> bool {
        self.boundary.as_ref().is_some_and(|boundary| boundary.trim().eq_ignore_ascii_case(name))
    }

    /// What the flags that take no list say.
    fn fixed(&self) -> Result<Draft> {
        let term = |name, text: &Option<String>| {
            text.as_ref().map(|text| Terms::parse_number(name, text).map(Terms::Same)).transpose()
        };
        let is_search = self.has_boundary(ANY) || self.has_boundary(WORST);
        let Self { first_line, loops, both_ways, negate, .. } = *self;
        let columns = self.columns.iter().map(|name| name.trim().into()).collect();
        let layout = Layout { columns, first_line, loops, both_ways, negate };
        let list = self.graph.as_ref().map(|path| EdgeList::read(Table::open(path)?, &layout)).transpose()?;
        list.iter().flat_map(|list| &list.notes).try_for_each(|note| aside(&format!("note: {note}")))?;
        let Draft { graph, couplings, vertex_fields, .. } = list.map(Draft::from).unwrap_or_default();
        Ok(Draft {
            graph,
            vertex_fields,
            arity: self.arity,
            boundary: self
                .boundary
                .as_deref()
                .map(|name| if is_search { "mono" } else { name }.parse())
                .transpose()?,
            lattice: self.lattice.as_deref().map(str::parse).transpose()?,
            open: self.open.then_some(true),
            ising: self.ising.then_some(true),
            couplings: term("the coupling", &self.coupling)?.or(couplings),
            fields: term("the field", &self.field)?,
            ..Draft::default()
        })
    }

    /// A model for each height, within it for each q, and within that for each β. With each comes whether it stands
    /// for all heights.
    fn rows(&self) -> Result<Vec<(Model, bool)>> {
        let (fixed, file) = (self.fixed()?, self.model.first().map_or(Ok(Draft::default()), Draft::load)?);
        let heights = listed("the height", &self.height, height_or_all)?;
        let qs = listed("q", &self.law.q, |q| parse_rational("q", q))?;
        let temperatures = self.law.temperatures()?;
        let count = heights.len() * qs.len() * temperatures.len();
        ensure!(count <= limits::ROWS, TooLarge, "a table has at most {} rows", limits::ROWS);
        let mut rows = Vec::new();
        for &height in &heights {
            let mut draft =
                Draft { height: height.map(|height| height.unwrap_or(0)), ..fixed.clone() }.or(&file)?;
            if draft.lattice.is_none() && draft.graph.is_none() {
                needed(draft.arity, "-d and --height, --lattice or --graph")?;
                needed(draft.height, "--height")?;
            } else if let Shape::Graph(graph) = draft.shape()? {
                // The rows share one graph.
                (draft.lattice, draft.open, draft.graph) = (None, None, Some(graph));
            }
            for (q, temperature) in qs.iter().flat_map(|q| temperatures.iter().map(move |each| (q, each))) {
                let row = Draft { q: q.clone(), temperature: temperature.clone(), ..Draft::default() }
                    .or(&draft)?;
                needed(row.implied_q(), "-q")?;
                needed(row.temperature.as_ref(), "--beta or --p")?;
                rows.push((row.model()?, height == Some(None)));
            }
        }
        Ok(rows)
    }

    /// The model of each row.
    pub fn models(&self) -> Result<Vec<Model>> {
        for name in [ANY, WORST] {
            ensure!(!self.has_boundary(name), Invalid, "--boundary {name} is for `gap`");
        }
        let (models, all_heights): (_, Vec<_>) = self.rows()?.into_iter().unzip();
        ensure!(!all_heights.contains(&true), Invalid, "only `gap` and `entropy` take --height {ALL}");
        Ok(models)
    }

    /// Likewise for `gap`, which also takes all heights, any boundary and the worst boundary.
    pub fn subjects(&self) -> Result<Vec<Subject>> {
        let boundaries =
            self.boundary.as_deref().and_then(|name| name.parse().ok()).unwrap_or(Boundaries::Given);
        let subject = |(model, all_heights)| Subject::over(model, all_heights, boundaries);
        self.rows()?.into_iter().map(subject).collect()
    }

    /// The files that the model is read from.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.model.iter().chain(&self.graph)
    }

    pub fn model(&self) -> Result<Model> {
        only(self.models()?)
    }
}
