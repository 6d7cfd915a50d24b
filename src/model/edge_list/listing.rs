//! All the edges of a list and the names of its vertices, with the checks that need them all.

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use super::Edge;
use super::columns::Columns;
use super::layout::{BothWays, FirstLine, Layout};
use super::top::Top;
use crate::error::{ensure, excerpt};
use crate::files::labels::{natural, spelled};
use crate::files::{Line, Table, is_value, number};
use crate::{Error, Result, limits, progress};

/// What an edge and a vertex take at most while a list is read, beside the vertex's name.
const EDGE_BYTES: usize = 96;
const VERTEX_BYTES: usize = 176;

pub(super) struct Listing {
    /// In their natural order.
    pub names: Vec<String>,
    /// Sorted, with the lower end first.
    pub edges: Vec<Edge>,
}

fn check_room(edges: usize, vertices: usize, letters: usize) -> Result<()> {
    let bytes = vertices.saturating_mul(VERTEX_BYTES).saturating_add(edges * EDGE_BYTES + 2 * letters);
    ensure!(bytes <= limits::MEMORY, TooLarge, "its graph would take over {} GiB", limits::MEMORY >> 30);
    Ok(())
}

impl Listing {
    pub fn read(mut table: Table, layout: &Layout) -> Result<Self> {
        let top = Top::read(&mut table, layout)?;
        let rows = Vec::from_iter(table.first_rows());
        let columns = Columns::new(top.header.clone(), &rows, layout)?;
        if layout.columns.is_empty() {
            top.check_index(&rows)?;
        }
        top.headings.iter().try_for_each(|line| check_comment(line, &columns))?;
        let (mut numbers, mut edges, mut letters) = (HashMap::<String, u32>::default(), Vec::new(), 0);
        while let Some(line) = table.next_line()? {
            if line.is_comment {
                check_comment(&line, &columns)?;
                continue;
            }
            let (ends, coupling) = columns.edge(&line)?;
            let ends = ends.map(|name| {
                let next = numbers.len() as u32;
                *numbers.entry(name.into()).or_insert_with(|| (letters += name.len(), next).1)
            });
            if edges.len().is_multiple_of(1 << 16) {
                progress::report(|| format!("reading edge {}", edges.len()));
            }
            edges.push(Edge { ends, coupling, line: line.number });
            check_room(edges.len(), numbers.len(), letters)?;
        }
        let mut listing = Self::in_order(numbers, edges)?;
        top.first.iter().try_for_each(|line| listing.check_first(line))?;
        top.sizes.iter().try_for_each(|line| listing.take_sizes(line, layout))?;
        for line in top.headings.iter().filter(|line| !line.is_comment && line.cells.len() > 1) {
            let is_vertex = |cell: &str| {
                !is_value(cell) && listing.names.binary_search_by(|it| natural(it, cell)).is_ok()
            };
            let is_edge =
                line.names(top.header.len()) != top.header && line.cells.iter().take(2).any(is_vertex);
            line.refuse_if(is_edge, "could be an edge; if it is a title, put # before it")?;
        }
        if layout.columns.is_empty() {
            listing.check_names()?;
        }
        listing.sort_edges(layout).map(|()| listing)
    }

    /// Numbers the vertices in the natural order of their names.
    fn in_order(numbers: HashMap<String, u32>, mut edges: Vec<Edge>) -> Result<Self> {
        // Each name as a whole number, in its one spelling, and as it was written if that is another.
        let respelled = |(written, number): (String, u32)| match spelled(&written) {
            name if name == written => (written.parse::<i64>().ok(), written, None, number),
            name => (name.parse().ok(), name, Some(written), number),
        };
        let mut all = Vec::from_iter(numbers.into_iter().map(respelled));
        all.sort_unstable_by(|a, b| {
            a.0.zip(b.0).map_or_else(|| natural(&a.1, &b.1), |(a, b)| a.cmp(&b)).then_with(|| a.2.cmp(&b.2))
        });
        let (mut rank, mut names) = (vec![0; all.len()], Vec::<String>::new());
        for (_, name, written, seen) in all {
            if names.last() != Some(&name) {
                names.push(name);
            } else if let Some(written) = written {
                let is_padded = matches!(written.as_bytes(), [b'0', b'0'..=b'9', ..]);
                let may_differ = is_padded || number(&name).is_some_and(|value| value.fract() != 0.0);
                let doubt = "could be one vertex or two; write them alike, or begin each with a letter";
                ensure!(!may_differ, Invalid, "{:?} and {:?} {doubt}", excerpt(&name), excerpt(&written));
            }
            rank[seen as usize] = names.len() as u32 - 1;
        }
        edges.iter_mut().for_each(|edge| edge.ends = edge.ends.map(|end| rank[end as usize]));
        Ok(Self { names, edges })
    }

    /// The number from which `count` vertices that take in those named are numbered: 1 as in most formats, or 0.
    fn base(&self, count: usize) -> Option<usize> {
        let numbers: Vec<usize> = self.names.iter().map(|name| name.parse().ok()).collect::<Option<_>>()?;
        Some(numbers[0].min(1)).filter(|base| numbers[numbers.len() - 1] - base < count)
    }

    /// Refuses a word among numbers, and two names that differ only in case, width or punctuation.
    fn check_names(&self) -> Result<()> {
        let words = Vec::from_iter(self.names.iter().filter(|name| !is_value(name)));
        let key =
            |name: &str| name.trim_end_matches(['.', ',', ':']).nfkc().collect::<String>().to_lowercase();
        let mut seen = HashSet::default();
        let odd = words.iter().find(|name| 2 * words.len() < self.names.len() || !seen.insert(key(name)));
        let doubt = "could be a vertex of its own or a slip; if it is one, give --columns";
        odd.map_or(Ok(()), |name| Err(Error::Invalid(format!("{:?} {doubt}", excerpt(name)))))
    }

    /// Refuses a first edge that could as well be the sizes or a header.
    fn check_first(&self, line: &Line) -> Result<()> {
        let (first, rest) = (self.edges[0].ends, &self.edges[1..]);
        let counts = line.counts().unwrap_or_default();
        if let [n, m] | [n, _, m] = counts[..] {
            let is_sizes = m == rest.len() && counts[counts.len() - 2] == n;
            let is_sizes = is_sizes
                && rest
                    .iter()
                    .flat_map(|edge| edge.ends)
                    .all(|end| number(&self.names[end as usize]) <= Some(n as f64));
            line.refuse_if(is_sizes && m > 0, "could be an edge or sizes; give --first-line edge or sizes")?;
        }
        let is_apart = rest.iter().all(|edge| !edge.ends.iter().any(|end| first.contains(end)));
        let is_header = match counts[..] {
            // pandas numbers the columns that have no names, and networkx begins so with spaces.
            [0, 1] | [0, 1, 2] => {
                let is_repeated = rest.iter().filter(|edge| edge.ends == first).count() == 1;
                line.separator != b' ' || is_repeated || is_apart && !self.names.iter().all(|it| is_value(it))
            }
            _ => is_apart && !line.cells.iter().any(is_value) || line.cells == ["i", "j"][..],
        };
        line.refuse_if(
            is_header && !rest.is_empty(),
            "could be an edge or a header; give --first-line edge or header",
        )
    }

    /// Adds the vertices that a line of sizes counts and no edge names.
    fn take_sizes(&mut self, line: &Line, layout: &Layout) -> Result<()> {
        let (counts, listed) = (line.counts().unwrap_or_default(), self.edges.len());
        let n = counts[0];
        let fits = [&[n][..], &[n, listed], &[n, n, listed]].contains(&&counts[..]);
        line.refuse_if(
            !fits,
            format_args!("is neither an edge nor the sizes of a graph with {listed} edges"),
        )?;
        if n == self.names.len() {
            return Ok(());
        }
        let is_sure = counts.len() > 1 || layout.first_line == Some(FirstLine::Sizes);
        line.refuse_if(!is_sure, "could be a title or sizes; put # before it, or give --first-line sizes")?;
        let base = self.base(n);
        line.refuse_if(base.is_none(), format_args!("counts {n} vertices, and the edges name others"))?;
        check_room(listed, n, 0)?;
        let base = base.unwrap_or(0);
        let rank = Vec::from_iter(self.names.iter().map(|name| name.parse().unwrap_or(0) - base as u32));
        self.edges.iter_mut().for_each(|edge| edge.ends = edge.ends.map(|end| rank[end as usize]));
        self.names = (base..base + n).map(|name| name.to_string()).collect();
        Ok(())
    }

    /// Also settles a list that has every edge once in each direction, as that of a symmetric matrix does.
    fn sort_edges(&mut self, layout: &Layout) -> Result<()> {
        let sorted = |&Edge { ends: [a, b], .. }: &Edge| [a.min(b), a.max(b)];
        let coupling = |edge: &Edge| edge.coupling.unwrap_or(1.0);
        self.edges.sort_by(|a, b| sorted(a).cmp(&sorted(b)).then(coupling(a).total_cmp(&coupling(b))));
        let same = self.edges.chunk_by(|a, b| sorted(a) == sorted(b));
        let mut pairs = same.filter(|it| it[0].ends[0] != it[0].ends[1]);
        let is_mirrored = |pair: &[Edge]| matches!(pair, [a, b] if a.ends != b.ends);
        if layout.both_ways == Some(BothWays::Once) {
            let lone =
                pairs.find(|it| !is_mirrored(it) || it[0].coupling != it[1].coupling).map(|it| it[0].line);
            ensure!(
                lone.is_none(),
                Invalid,
                "line {} has no equal in the other direction",
                lone.unwrap_or(0)
            );
            self.edges.retain(|edge| edge.ends[0] <= edge.ends[1]);
        } else if layout.both_ways.is_none()
            && pairs.next().is_some_and(is_mirrored)
            && pairs.all(is_mirrored)
        {
            let doubt = "could count once or twice; give --both-ways once or twice";
            return Err(Error::Invalid(format!("every edge is listed in both directions, and {doubt}")));
        }
        self.edges.iter_mut().for_each(|edge| edge.ends = sorted(edge));
        Ok(())
    }

    /// What the writer of the list may not expect.
    pub fn notes(&self) -> Vec<String> {
        let Self { names, edges } = self;
        let numbers: Vec<usize> = names.iter().map_while(|name| name.parse().ok()).collect();
        let skipped = numbers.windows(2).find(|pair| pair[1] > pair[0] + 1).map(|pair| pair[0] + 1);
        let parallel =
            edges.windows(2).find(|it| it[0].ends == it[1].ends).map(|it| [it[0].line, it[1].line]);
        let notes = [
            skipped.map(|name| format!("no edge names {name}, so it is no vertex")),
            parallel.map(|[a, b]| format!("lines {a} and {b} join the same vertices, and both count")),
        ];
        notes.into_iter().flatten().collect()
    }
}

/// Refuses a line such as `%a b 1`, whose first vertex could have a name that begins with the mark of a comment.
fn check_comment(line: &Line, columns: &Columns) -> Result<()> {
    let is_name =
        line.text.trim().strip_prefix('%').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let is_edge = || {
        columns
            .edge(line)
            .is_ok_and(|(ends, _)| is_value(ends[1]) == columns.row.cells.get(1).is_some_and(is_value))
    };
    line.refuse_if(
        is_name && is_edge(),
        "could be a comment or an edge; put a space after the %, or quote the name",
    )
}
