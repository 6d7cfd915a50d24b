//! A table, as text or as an array, and the one rule that finds its header.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use super::array::Array;
use super::lines::{Line, Lines, is_value};
use super::{Stream, unreadable};
use crate::error::ensure;
use crate::{Error, Result, limits};

/// Titles and a header are sought in this many lines, or in three if those hold over [`TOP_BYTES`].
const TOP: usize = 32;
const TOP_BYTES: usize = 1 << 20;
/// The first bytes of files that are often taken for tables.
const OTHER_FORMATS: [(&[u8], &str); 5] = [
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\x89HDF", "in HDF5"),
    (b"\x80", "a pickle"),
    (b"\xff\xfe", "in UTF-16"),
    (b"\xfe\xff", "in UTF-16"),
];

pub(super) enum Source<'a> {
    Text(Lines<'a>),
    Array(Array<'a>),
}

/// An edge list, a matrix or some samples that are yet to be read: text, an `.npy` array, or an `.npz` of one array.
pub struct Table<'a> {
    pub(super) source: Source<'a>,
    path: Option<PathBuf>,
    /// The lines that were read ahead.
    pub(super) top: VecDeque<Line>,
}

impl<'a> Table<'a> {
    /// The table in a file or a pipe. Its first bytes tell its kind, and its name does not.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let table = File::open(path).map_err(unreadable).and_then(|file| Self::new(BufReader::new(file)));
        let table = table.map_err(|error| error.within(format_args!("{path:?}")))?;
        Ok(Self { path: Some(path.into()), ..table })
    }

    /// The table that a file with these contents would hold.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        Self::new(Cursor::new(bytes))
    }

    /// An array in memory, from the two parts of its `.npy` file.
    pub fn from_array(header: &[u8], data: &'a [u8]) -> Result<Self> {
        let array = Array::new(&Array::header(header)?, Box::new(Cursor::new(data)))?;
        Ok(Self { source: Source::Array(array), path: None, top: VecDeque::new() })
    }

    fn new(mut stream: impl Stream + 'a) -> Result<Self> {
        let start = stream.fill_buf().map_err(unreadable)?;
        let other = OTHER_FORMATS.iter().find(|format| start.starts_with(format.0)).map(|format| format.1);
        let source = if start.starts_with(b"PK\x03\x04") {
            return Self::new(Cursor::new(only_array(&mut stream)?));
        } else if start.starts_with(b"\x93NUMPY") {
            Source::Array(Array::new(&Array::header(&mut stream)?, Box::new(stream))?)
        } else if let Some(format) = other.or(start.contains(&0).then_some("binary")) {
            return Err(Error::Invalid(format!("it is {format}; save it as .npy, or as text in UTF-8")));
        } else {
            Source::Text(Lines::new(Box::new(stream)))
        };
        Ok(Self { source, path: None, top: VecDeque::new() })
    }

    /// Runs a reader on the table, and puts the file's name before any error.
    pub(crate) fn read<T>(self, reader: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        let path = self.path.clone();
        reader(self)
            .map_err(|error| path.iter().fold(error, |error, path| error.within(format_args!("{path:?}"))))
    }

    pub(crate) fn array(&mut self) -> Option<&mut Array<'a>> {
        if let Source::Array(array) = &mut self.source { Some(array) } else { None }
    }

    /// The next line that is not blank, comments too. The rows of an array are written out as lines.
    pub(crate) fn next_line(&mut self) -> Result<Option<Line>> {
        self.top.pop_front().map_or_else(|| self.source.line(), |line| Ok(Some(line)))
    }

    /// The rows that were read ahead.
    pub(crate) fn first_rows(&self) -> impl DoubleEndedIterator<Item = &Line> + Clone {
        self.top.iter().filter(|line| !line.is_comment)
    }

    /// The last of those, which shows what a row is like.
    pub(crate) fn last_row(&self) -> Result<&Line> {
        self.first_rows().next_back().ok_or_else(|| unreadable("it has no row"))
    }

    /// Reads the first rows, and the comments among them.
    pub(crate) fn read_ahead(&mut self) -> Result<()> {
        let (mut rows, mut bytes) = (0, 0);
        while let Some(line) = (rows < TOP && (rows < 3 || bytes < TOP_BYTES)).then(|| self.source.line()) {
            let Some(line) = line? else { break };
            (rows, bytes) = (rows + usize::from(!line.is_comment), bytes + 256 + line.text.len());
            ensure!(bytes <= 4 * limits::LINE_BYTES, TooLarge, "its comments are too long");
            self.top.push_back(line);
        }
        Ok(())
    }

    /// Takes the titles and comments above the first row, which is the first line that looks like the rows below it
    /// and comes after any that `names_columns`.
    pub(crate) fn headings(&mut self, names_columns: impl Fn(&Line) -> bool) -> Result<Vec<Line>> {
        let row = self.last_row()?;
        let named = self.top.iter().position(|line| !line.is_comment && names_columns(line));
        let above = self.top.iter().take_while(|line| line.is_comment || is_heading(line, row));
        let is_whole = |line: &Line| line.cells.len() >= row.cells.len() && line.has_distinct_cells();
        let header =
            named.or(Vec::from_iter(above).iter().rposition(|line| !line.is_comment && is_whole(line)));
        // Below a header, only a line such as `-,-,-` is no row.
        let is_other =
            |line: &Line| is_heading(line, row) && (header.is_none() || !line.has_distinct_cells());
        let start = header.map_or(0, |at| at + 1);
        let rest = self.top.range(start..).take_while(|line| line.is_comment || is_other(line));
        Ok(self.top.drain(..start + rest.count()).collect())
    }

    /// The header among the `headings`: the last with a name of its own for each column, or for all but the first.
    /// A comment serves if it `has_names`, and no other line does.
    pub(crate) fn header<'h>(
        &self,
        headings: &'h [Line],
        has_names: impl Fn(&Line) -> bool,
    ) -> Option<&'h Line> {
        let width = self.first_rows().map(|row| row.cells.len()).max()?;
        let fits = |line: &&Line| match line.is_comment {
            true => line.cells.len() == width && has_names(line),
            false => line.cells.len() + 1 >= width && line.has_distinct_cells(),
        };
        headings.iter().filter(fits).max_by_key(|line| !line.is_comment)
    }
}

impl Source<'_> {
    fn line(&mut self) -> Result<Option<Line>> {
        match self {
            Self::Text(lines) => {
                while lines.advance()? {
                    if let Some(line) = lines.split()? {
                        return Ok(Some(line));
                    }
                }
                Ok(None)
            }
            Self::Array(array) => {
                let mut row = Vec::new();
                Ok(array.read(&mut row)?.then(|| {
                    let cells = Vec::from_iter(row.iter().map(f64::to_string));
                    Line { number: array.row, text: cells.join(" "), cells: cells.into(), ..Line::default() }
                }))
            }
        }
    }
}

impl Line {
    /// Whether it stands to the right of the first cell of `row`, as pandas puts a header above an index. R marks
    /// the same by quoting both.
    pub fn is_above_index(&self, row: &Self) -> bool {
        let index = if row.separator == b' ' { row.cells[0].len() } else { 1 };
        let is_marked =
            self.indent >= row.indent + index || [self, row].iter().all(|it| it.text.starts_with('"'));
        is_marked && self.cells.len() + 1 == row.cells.len() && self.has_distinct_cells()
    }

    pub(super) fn has_distinct_cells(&self) -> bool {
        self.cells.iter().collect::<foldhash::HashSet<_>>().len() == self.cells.len()
    }
}

/// Whether `line` is a title or a header of rows like `row`: mostly words, and with words wherever the row has values.
fn is_heading(line: &Line, row: &Line) -> bool {
    let values = |line: &Line| line.cells.iter().filter(|cell| is_value(cell)).count();
    let is_alike = line.cells.len() == row.cells.len()
        && line.cells.iter().zip(&row.cells).any(|(a, b)| is_value(a) && is_value(b));
    line.is_above_index(row) || values(row) > 0 && 2 * values(line) <= line.cells.len() && !is_alike
}

/// The bytes of the one array in an `.npz`.
fn only_array(stream: &mut dyn Stream) -> Result<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(stream).map_err(unreadable)?;
    let (count, mut entry) = (archive.len(), archive.by_index(0).map_err(unreadable)?);
    let (size, mut bytes) = (entry.size(), Vec::new());
    ensure!(size <= limits::MEMORY as u64 / 2, TooLarge, "its array is too large to unpack; save it as .npy");
    bytes.reserve_exact(size as usize);
    entry.by_ref().take(size).read_to_end(&mut bytes).map_err(unreadable)?;
    ensure!(bytes.starts_with(b"\x93NUMPY"), Invalid, "it is a zip archive, such as .xlsx; save it as CSV");
    ensure!(count == 1, Invalid, "it holds {count} arrays; save the one that is meant");
    Ok(bytes)
}
