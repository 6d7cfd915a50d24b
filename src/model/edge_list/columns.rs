//! Which columns of an edge list hold the vertices, and the edge on one line.

use super::layout::{Layout, is_among, is_coupling, is_key};
use crate::files::{Line, is_index_name, is_value, number};
use crate::{Error, Result};

/// What a header may call the two ends of an edge.
const FROM: [&str; 4] = ["source", "from", "src", "fromnodeid"];
const TO: [&str; 5] = ["target", "to", "dst", "dest", "tonodeid"];

/// The columns that have those names.
pub(super) fn from_and_to(names: &[&str]) -> Option<[usize; 2]> {
    let find = |among: &[&str]| names.iter().position(|name| is_among(among, name));
    Some([find(&FROM)?, find(&TO)?])
}

/// Whether two names are made to go together, as `i` and `j` are, or `node1` and `node2`.
pub(super) fn is_pair(a: &str, b: &str) -> bool {
    let distance: u32 = a.bytes().zip(b.bytes()).map(|(a, b)| u32::from(a.abs_diff(b))).sum();
    a.len() == b.len() && (1..=2).contains(&distance)
}

pub(super) struct Columns {
    names: Vec<String>,
    ends: [usize; 2],
    /// What was given, with the coupling's column by its name here.
    layout: Layout,
    /// A line of the same form as all the rest.
    pub row: Line,
    has_header: bool,
}

impl Columns {
    /// `names` is empty if there is no header, and `rows` are the first few.
    pub fn new(mut names: Vec<String>, rows: &[&Line], layout: &Layout) -> Result<Self> {
        let row = rows.last().map(|&row| row.clone()).ok_or(Error::Invalid("it lists no edge".into()))?;
        let (has_header, mut layout) = (!names.is_empty(), layout.clone());
        if !has_header {
            let fits = (2..=3).contains(&width(&row)) || !layout.columns.is_empty();
            row.refuse_if(!fits, "is not two vertices and perhaps a coupling; give --columns")?;
            names = ["u", "v", "weight"].map(String::from).into();
            names.resize(width(&row), String::new());
        }
        // Under the header `0,1,2` the columns 1,2 are by position, and 0,1 by name.
        let position = |name: &String| name.parse::<usize>().ok().filter(|at| (1..=names.len()).contains(at));
        let place = |given: &String| match layout.columns.iter().all(|given| position(given).is_some()) {
            false if has_header && names.contains(given) => names.iter().position(|name| name == given),
            _ => position(given).map(|at| at - 1),
        };
        let ends = match Vec::from_iter(layout.columns.iter().map(place))[..] {
            [] => vertex_columns(&names, rows)?,
            [Some(a), Some(b)] if a != b => [a, b],
            [Some(a), Some(b), None] if a != b && width(&row) < row.cells.len() => [a, b],
            [Some(a), Some(b), Some(c)] if a != b && b != c && c != a => {
                [names[c], layout.columns[2]] = [(); 2].map(|()| format!("column {}", c + 1));
                [a, b]
            }
            _ => return Err(Error::Invalid(format!("it has no columns {:.80}", layout.columns.join(",")))),
        };
        if is_index_name(&names[0]) {
            names[0].clear();
        }
        Ok(Self { names, ends, layout, row, has_header })
    }

    /// The two vertices on a line, and any coupling.
    pub fn edge<'a>(&self, line: &'a Line) -> Result<([&'a str; 2], Option<f64>)> {
        let cell = |column: usize| line.cells.get(column).unwrap_or_default();
        let (ends, row, columns) = (self.ends.map(cell), self.row.number, self.names.len());
        let is_open = |cell: &str| cell.matches(['(', '{']).count() > cell.matches([')', '}']).count();
        line.refuse_if(line.cells.iter().any(is_open), "has a bracket that is not closed")?;
        let fits = width(line) == columns || self.has_header && width(line) < columns;
        line.refuse_if(!fits, format_args!("has {} columns, and line {row} has {columns}", width(line)))?;
        line.refuse_if(ends.iter().any(|end| is_among(&["", "nan", "inf", "#n/a"], end)), "lacks a vertex")?;
        let is_alike = line.separator == self.row.separator || ends.into_iter().all(is_value);
        line.refuse_if(!is_alike, format_args!("has other separators than line {row}"))?;

        let others = (0..columns).filter(|it| !self.ends.contains(it)).map(|it| (&*self.names[it], cell(it)));
        let dictionaries = line.cells.iter().filter_map(|cell| cell.strip_prefix('{')?.strip_suffix('}'));
        let items = dictionaries.flat_map(|items| items.split(',')).filter_map(|item| item.split_once(':'));
        let bare = |text: &'a str| text.trim_matches([' ', '\'', '"']);
        let attributes = Vec::from_iter(others.chain(items.map(|(name, value)| (bare(name), bare(value)))));
        Ok((
            ends,
            self.layout.coupling(&attributes).map_err(|why| why.within(format!("line {}", line.number)))?,
        ))
    }
}

/// The cells of a line, less the dictionary of attributes that may end it.
fn width(line: &Line) -> usize {
    line.cells.iter().take_while(|cell| !cell.starts_with('{')).count()
}

/// The two columns that hold vertices: those that are named so; or the first two, if only a coupling follows; or the
/// one pair whose names go together, with nothing unknown before it.
fn vertex_columns(names: &[String], rows: &[&Line]) -> Result<[usize; 2]> {
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let is_plain = |it: usize| !is_coupling(names[it]);
    let goes_with = |a: usize, b: usize| is_pair(names[a], names[b]);
    let is_known = |it: usize| !is_plain(it) || is_key(names[it]) || it == 0 && is_index_name(names[it]);
    // A single letter may name a coupling or a vertex.
    let left = Vec::from_iter((0..names.len()).filter(|&it| names[it].len() == 1 || is_plain(it)));
    let mut pairs = left.windows(2).map(|it| [it[0], it[1]]).filter(|&[a, b]| goes_with(a, b));
    let (a, b, c) = names.iter().position(|name| !name.is_empty()).map_or((0, 1, 2), |a| (a, a + 1, a + 2));
    let is_usual = match names.len().checked_sub(c) {
        None | Some(0) => b < names.len(),
        _ if is_plain(c) || !is_plain(a) => false,
        _ => goes_with(a, b) || is_plain(b) && !goes_with(a, c) && !goes_with(b, c) && names.len() == c + 1,
    };
    let only_pair = pairs.next().filter(|&[a, _]| pairs.next().is_none() && (0..a).all(is_known));
    // Amounts beside whole numbers, or numbers beside words, are a coupling in the wrong place.
    let cells = |column: usize| rows.iter().filter_map(move |row| row.cells.get(column));
    let is_amount = |cell: &str| number(cell).is_some_and(|value| value.fract() != 0.0 || value < 0.0);
    let kind = |column: usize| (cells(column).any(is_amount), cells(column).any(|it| number(it).is_some()));
    let found =
        is_usual.then_some([a, b]).or(only_pair).filter(|&[a, b]| names.len() <= c || kind(a) == kind(b));
    from_and_to(&names).or(found).ok_or_else(|| {
        let cause = "the vertices could be in the first two columns or in others";
        Error::Invalid(format!("{cause}; give --columns A,B, or A,B,C with the coupling's"))
    })
}
