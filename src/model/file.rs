//! The model file. `docs/models.md` describes the format.

use std::fmt::Write;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::de::DeValue;
use toml::{Spanned, Value};

use super::{Boundary, Case, CompleteTree, Coupling, Graph, Model, Shape};
use crate::destination::Destination;
use crate::error::{ensure, excerpt};
use crate::numeric::{Rational, parse_rational};
use crate::{Error, Result, limits};

const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: Option<Spanned<u32>>,
    q: Spanned<Value>,
    beta: Option<Spanned<Value>>,
    p: Option<Spanned<Value>>,
    tree: Option<Spanned<TreeTable>>,
    graph: Option<Spanned<GraphTable>>,
    #[serde(default)]
    case: CaseTable,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TreeTable {
    arity: usize,
    height: usize,
    boundary: Option<Spanned<Value>>,
    wiring: Option<Spanned<Vec<Vec<usize>>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GraphTable {
    vertices: usize,
    #[serde(default)]
    edges: Vec<Spanned<Vec<usize>>>,
    #[serde(default)]
    pinned: Vec<Spanned<Vec<usize>>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseTable {
    ell: Option<usize>,
    blocks: Option<Vec<Vec<usize>>>,
    arity: Option<usize>,
    stem: Option<usize>,
}

/// The text of a file, for placing errors and for reading decimals without rounding.
struct Text<'a>(&'a str);

impl Text<'_> {
    fn at<T>(&self, span: Range<usize>, result: Result<T>) -> Result<T> {
        let line = || 1 + self.0.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        result.map_err(|error| error.within(format_args!("line {}", line())))
    }

    /// A number as it was typed, with or without quotes.
    fn typed(&self, value: &Spanned<Value>) -> String {
        match value.get_ref() {
            Value::String(text) => text.clone(),
            _ => self.0[value.span()].replace('_', ""),
        }
    }

    fn coupling(&self, file: &File) -> Result<Coupling> {
        match (&file.beta, &file.p) {
            (Some(beta), None) => self.at(beta.span(), Coupling::parse_beta(&self.typed(beta))),
            (None, Some(p)) => {
                self.at(p.span(), parse_rational("p", &self.typed(p)).and_then(Coupling::from_p))
            }
            (Some(_), Some(p)) => self.at(p.span(), Err(Error::Invalid("give beta or p, not both".into()))),
            (None, None) => Err(Error::Invalid("give beta or p, above the first table".into())),
        }
    }

    /// Where the items of the list at `span` lie. What is no list has none.
    fn items(&self, span: &Range<usize>) -> Vec<Range<usize>> {
        let Ok(DeValue::Array(items)) = DeValue::parse(&self.0[span.clone()]).map(Spanned::into_inner) else {
            return Vec::new();
        };
        items.iter().map(|item| span.start + item.span().start..span.start + item.span().end).collect()
    }

    /// Builds a model from all its `items`, and places an error at the item that brings it about, or else
    /// at `whole`. `build(n)` takes only the first n, so the rules stay with the types that they guard.
    fn blame(
        &self,
        whole: Range<usize>,
        items: impl FnOnce() -> Vec<Range<usize>>,
        build: impl Fn(usize) -> Result<Model>,
    ) -> Result<Model> {
        build(usize::MAX).or_else(|error| {
            let (items, fails) = (items(), |count| build(count).is_err_and(|other| other == error));
            let needed = Vec::from_iter(0..items.len()).partition_point(|&count| !fails(count));
            self.at(needed.checked_sub(1).map_or(whole, |last| items[last].clone()), Err(error))
        })
    }

    fn tree(&self, table: Spanned<TreeTable>, model: impl Fn(Shape) -> Result<Model>) -> Result<Model> {
        let (span, table) = (table.span(), table.into_inner());
        self.at(span.clone(), CompleteTree::new(table.arity, table.height, Boundary::Free))?;
        let (span, boundary) = match (table.boundary, table.wiring) {
            (None, None) => (span, Boundary::Mono),
            (None, Some(wiring)) => (wiring.span(), Boundary::Wiring(wiring.into_inner())),
            (Some(_), Some(wiring)) => {
                return self
                    .at(wiring.span(), Err(Error::Invalid("give boundary or wiring, not both".into())));
            }
            (Some(boundary), None) => (boundary.span(), self.boundary(&boundary)?),
        };
        let first = |count: usize| match &boundary {
            // The list must keep its length.
            Boundary::Spins(spins) => Boundary::Spins(
                spins.iter().zip(0..).map(|(&spin, i)| if i < count { spin } else { 0 }).collect(),
            ),
            Boundary::Wiring(classes) => Boundary::Wiring(classes.iter().take(count).cloned().collect()),
            named => named.clone(),
        };
        let build = |count| model(CompleteTree::new(table.arity, table.height, first(count))?.into());
        self.blame(span.clone(), || self.items(&span), build)
    }

    fn boundary(&self, value: &Spanned<Value>) -> Result<Boundary> {
        let refuse = |span| {
            self.at(span, Err(Error::Invalid("boundary must be a name or a list of spins from 0 up".into())))
        };
        let spin = |item: &Value| usize::try_from(item.as_integer()?).ok();
        match value.get_ref() {
            Value::String(name) => self.at(value.span(), name.parse()),
            Value::Array(list) => match list.iter().position(|item| spin(item).is_none()) {
                None => Ok(Boundary::Spins(list.iter().filter_map(spin).collect())),
                Some(i) => refuse(self.items(&value.span()).get(i).cloned().unwrap_or(value.span())),
            },
            _ => refuse(value.span()),
        }
    }

    fn graph(&self, table: Spanned<GraphTable>, model: impl Fn(Shape) -> Result<Model>) -> Result<Model> {
        let pairs = |lists: &[Spanned<Vec<usize>>], what: &str| -> Result<Vec<[usize; 2]>> {
            let refusal = |_| Error::Invalid(format!("{what} has two numbers"));
            lists
                .iter()
                .map(|list| self.at(list.span(), list.get_ref()[..].try_into().map_err(refusal)))
                .collect()
        };
        let (span, table) = (table.span(), table.into_inner());
        let edges = pairs(&table.edges, "an edge")?;
        let pinned: Vec<_> =
            pairs(&table.pinned, "a pin, [vertex, spin],")?.into_iter().map(Into::into).collect();
        let build = |count: usize| {
            let pinned = &pinned[..count.saturating_sub(edges.len()).min(pinned.len())];
            model(Graph::new(table.vertices, edges[..count.min(edges.len())].to_vec(), pinned)?.into())
        };
        self.blame(span, || table.edges.iter().chain(&table.pinned).map(Spanned::span).collect(), build)
    }

    /// TOML's own complaint in a user's words, with the line as typed: an invisible character shows there.
    fn syntax_error<T>(&self, error: &toml::de::Error) -> Result<T> {
        let words = [("field", "key"), ("usize", "a whole number"), ("u32", "a whole number"), ("\n", " ")];
        let cause =
            words.iter().fold(error.message().to_string(), |cause, (from, to)| cause.replace(from, to));
        let Some(span) = error.span().filter(|span| span.end > 0) else { return Err(Error::Invalid(cause)) };
        let start = self.0.bytes().take(span.start).rposition(|byte| byte == b'\n').map_or(0, |end| end + 1);
        let line = excerpt(self.0[start..].lines().next().unwrap_or_default());
        self.at(span, Err(Error::Invalid(format!("{cause}, in {line:?}"))))
    }

    fn case(&self) -> Result<Case> {
        let file: File = toml::from_str(self.0).or_else(|error| self.syntax_error(&error))?;
        if let Some(format) = file.format.as_ref().filter(|format| *format.get_ref() != FORMAT) {
            let cause = format!("format {format} is not known; this version reads format {FORMAT}");
            return self.at(format.span(), Err(Error::Invalid(cause)));
        }
        let q = self.at(file.q.span(), parse_rational("q", &self.typed(&file.q)).and_then(Model::check_q))?;
        let coupling = self.coupling(&file)?;
        let model = |shape| Model::new(q.clone(), coupling.clone(), shape);
        let model = match (file.tree, file.graph) {
            (Some(tree), None) => self.tree(tree, model)?,
            (None, Some(graph)) => self.graph(graph, model)?,
            _ => return Err(Error::Invalid("give one table, [tree] or [graph]".into())),
        };
        let CaseTable { ell, blocks, arity, stem } = file.case;
        Ok(Case { model, ell, blocks, arity, stem })
    }
}

/// Reads a text file of a bounded size.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut text = String::new();
    let read = std::fs::File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_string(&mut text));
    let size = read.map_err(|error| Error::Invalid(error.to_string()))?;
    ensure!(
        size as u64 <= limits::FILE_BYTES,
        TooLarge,
        "a file holds at most {} MiB",
        limits::FILE_BYTES >> 20
    );
    Ok(text)
}

impl Case {
    /// Reads the text of a model file. An error names the line where it can.
    pub fn from_toml(text: &str) -> Result<Self> {
        Text(text).case()
    }

    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        read_text(path)
            .and_then(|text| Self::from_toml(&text))
            .map_err(|error| error.within(format_args!("{path:?}")))
    }

    /// The text of a model file that holds this case.
    pub fn to_toml(&self) -> String {
        let numbers = [("ell", self.ell), ("arity", self.arity), ("stem", self.stem)];
        let numbers = numbers.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
        let table: String =
            numbers.chain(self.blocks.iter().map(|blocks| format!("blocks = {blocks:?}\n"))).collect();
        self.model.to_toml() + if table.is_empty() { "" } else { "\n[case]\n" } + &table
    }
}

impl Model {
    /// Reads the text of a model file.
    ///
    /// ```
    /// let model = swtree::Model::from_toml("q = 3\np = '3/5'\n[tree]\narity = 2\nheight = 1")?;
    /// assert_eq!(model.to_string(), "d = 2, h = 1, mono, q = 3, p = 3/5");
    /// # Ok::<(), swtree::Error>(())
    /// ```
    pub fn from_toml(text: &str) -> Result<Self> {
        Ok(Case::from_toml(text)?.model)
    }

    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Case::load(path)?.model)
    }

    /// Writes a model file, whole or not at all. A link is written through, a file keeps its permissions, a
    /// pipe or a device is written straight to, and `-` is standard output.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Destination::open(path.as_ref(), [])?.write(&self.to_toml())
    }

    /// The text of a model file that holds this model.
    pub fn to_toml(&self) -> String {
        let q = if self.q().is_int() { self.q().to_string() } else { format!("\"{}\"", self.q()) };
        let coupling = match self.coupling().given_beta() {
            Some(beta) => format!("beta = {beta:?}"),
            None => format!("p = \"{}\"", self.coupling().p::<Rational>()),
        };
        let mut text = format!("format = {FORMAT}\nq = {q}\n{coupling}\n\n");
        let _ = match self.shape() {
            Shape::Tree(tree) => {
                let boundary = match tree.boundary() {
                    Boundary::Spins(spins) => format!("boundary = {spins:?}"),
                    Boundary::Wiring(classes) => format!("wiring = {classes:?}"),
                    named => format!("boundary = \"{named}\""),
                };
                writeln!(text, "[tree]\narity = {}\nheight = {}\n{boundary}", tree.arity(), tree.height())
            }
            Shape::Graph(graph) => {
                let (vertices, edges) = (graph.vertices(), graph.edges());
                let pinned: Vec<[usize; 2]> = graph.pinned().map(Into::into).collect();
                writeln!(text, "[graph]\nvertices = {vertices}\nedges = {edges:?}\npinned = {pinned:?}")
            }
        };
        text
    }
}
