//! A table whose rows are numbers, as those of a matrix or of samples are.

use super::digits;
use super::labels::by_number;
use super::lines::{Line, number};
use super::table::{Source, Table};
use crate::error::{ensure, excerpt};
use crate::{Error, Result};

/// Whether a column under this header only says which row is which.
pub(crate) fn is_index_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let names = "state index id row step sweep iteration iter time t sample draw run replica chain";
    name.is_empty() || name.starts_with("unnamed: ") || names.split(' ').any(|index| name == index)
}

/// Rows of one length. The leading columns that only label the rows, the *index*, are set aside.
pub(crate) struct Numbers<'a> {
    pub table: Table<'a>,
    /// The name of each column, the index too, or none.
    pub header: Vec<String>,
    /// The index of the last row.
    pub index: Vec<String>,
    /// The digits after the point, if all numbers so far were written with as many.
    pub decimals: Option<usize>,
    first: Line,
    /// The rows read so far, and the line of the last.
    rows: usize,
    line: usize,
}

impl<'a> Numbers<'a> {
    pub fn new(mut table: Table<'a>) -> Result<Self> {
        let (mut header, mut index, mut first) = (Vec::new(), 0, Line::default());
        if table.array().is_none() {
            table.read_ahead()?;
            let mut headings = table.headings(|_| false)?;
            let (last, width) = table.last_row().map(|last| (last.clone(), last.cells.len()))?;
            if table.first_rows().next().is_some_and(|line| has_labels(line, &table)) {
                headings.extend(table.next_line()?);
            }
            let is_numbered = |line: &Line| by_number(&line.names(0)[width.saturating_sub(2)..]).is_some();
            let named = table.header(&headings, is_numbered).filter(|line| line.cells.len() <= width);
            header = named.map(|line| line.names(width)).unwrap_or_default();
            // A title may happen to have one word fewer than a row has numbers, and then it marks no index.
            let is_marked = named.is_some_and(|line| line.cells.len() == width || line.is_above_index(&last));
            let by_name = header.iter().take_while(|name| is_marked && is_index_name(name)).count();
            let has_words = table.first_rows().all(|row| number(&row.cells[0]).is_none());
            index = by_name.max(has_words.into()).min(width - 1);
            first = table.first_rows().next().cloned().unwrap_or(last);
        }
        let decimals = first.cells.get(index).map(decimals);
        Ok(Self { table, header, index: vec![String::new(); index], decimals, first, rows: 0, line: 0 })
    }

    /// The names of the columns of numbers, or none.
    pub fn names(&self) -> &[String] {
        self.header.get(self.index.len()..).unwrap_or_default()
    }

    /// Where the last row is, for a message.
    pub fn place(&self) -> String {
        let line = if self.line > self.rows { format!(" (line {})", self.line) } else { String::new() };
        format!("row {}{line}", self.rows)
    }

    /// Reads the next row, and says whether there was one.
    pub fn read(&mut self, row: &mut Vec<f64>) -> Result<bool> {
        self.rows += 1;
        loop {
            row.clear();
            let line = match (self.table.top.pop_front(), &mut self.table.source) {
                (_, Source::Array(array)) => return array.read(row),
                (Some(line), _) => Some(line),
                (None, Source::Text(lines)) => {
                    if !lines.advance()? {
                        return Ok(false);
                    }
                    self.line = lines.number;
                    let (separator, index) = (self.first.separator, &mut self.index);
                    let mut parts =
                        lines.bytes.trim_ascii().splitn(index.len() + 1, |&byte| byte == separator);
                    for (label, part) in index.iter_mut().zip(&mut parts) {
                        label.replace_range(.., String::from_utf8_lossy(part).trim_matches([' ', '"']));
                    }
                    let is_whole = lines.bytes.first().is_some_and(|byte| !b"#%/".contains(byte))
                        && parts.next().is_some_and(|rest| digits::read(rest, separator, row));
                    if is_whole && index.len() + row.len() == self.first.cells.len() {
                        self.decimals = None;
                        return Ok(true);
                    }
                    lines.split()?
                }
            };
            if let Some(line) = line.filter(|line| !line.is_comment) {
                self.line = line.number;
                return self.parse(&line, row).map(|()| true).map_err(|error| error.within(self.place()));
            }
        }
    }

    fn parse(&mut self, line: &Line, row: &mut Vec<f64>) -> Result<()> {
        row.clear();
        self.index.iter_mut().zip(&line.cells).for_each(|(label, cell)| cell.clone_into(label));
        for (cell, column) in line.cells.iter().zip(1..).skip(self.index.len()) {
            self.decimals = self.decimals.filter(|&common| common == decimals(cell));
            row.push(number(cell).ok_or_else(|| {
                Error::Invalid(match cell {
                    "" => format!("column {column} is empty"),
                    "..." => "\"...\" stands for numbers that printing left out; save the array whole".into(),
                    _ => format!("{:?} in column {column} is not a number", excerpt(cell)),
                })
            })?);
        }
        let (count, width, first) = (line.cells.len(), self.first.cells.len(), self.first.number);
        ensure!(
            count == width,
            Invalid,
            "it has {count} columns, and line {first} has {width}; the file is ragged or cut off"
        );
        Ok(())
    }
}

/// Whether a first line of numbers is a header all the same. No cell repeats, and it has a word that the rows lack,
/// as in `state,0,1`, or whole numbers that count up or are more than a row has values for.
fn has_labels(line: &Line, table: &Table) -> bool {
    let numbers = |line: &Line| Vec::from_iter(line.cells.iter().filter_map(number));
    let (own, rest) = (numbers(line), Vec::from_iter(table.first_rows().skip(1).map(numbers)));
    let is_many = rest.iter().flatten().all(|value| value + 2.0 <= own.len() as f64);
    let is_numbering =
        own.len() > 2 && own.iter().all(|it| it.fract() == 0.0 && *it >= 0.0) && (is_many || own.is_sorted());
    let has_word =
        own.len() < line.cells.len() && rest.last().is_some_and(|row| row.len() == line.cells.len());
    line.has_distinct_cells()
        && !rest.is_empty()
        && (has_word || is_numbering && own.len() == line.cells.len())
}

fn decimals(cell: &str) -> usize {
    cell.bytes().skip_while(|byte| !b".,".contains(byte)).skip(1).take_while(u8::is_ascii_digit).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::npz::Npz;
    use crate::files::testing::npy;

    fn rows(contents: impl AsRef<[u8]>) -> Result<Vec<Vec<f64>>> {
        let mut numbers = Numbers::new(Table::from_bytes(contents.as_ref())?)?;
        let (mut row, mut rows) = (Vec::new(), Vec::new());
        while numbers.read(&mut row)? {
            rows.push(row.clone());
        }
        Ok(rows)
    }

    #[test]
    fn text_gives_the_same_rows_however_it_was_saved() {
        for text in [
            "1 -1 0.5\n0 2 1",
            "\u{feff}1,-1,.5,\r\n\r\n0,2,1,\r\n,,,\r\n",
            "Run 3\n# β = 1\na;b;c\r1;-1;0,5 # first\r0;2;1\r",
            "state\t0\t1\t2\n0\t1\t-1\t.5\n1\t0\t2\t1",
            "```\n1.0e0\t-1\t1/2\nFalse\t2\tTrue\n```",
            ",0,1,2\n0,1,-1,0.5\n1,0,2,1\n",
            ",-1,001,7\r\n-1,1,-1,0.5\r\n001,0,2,1\r\n",
            ",1,-1,0.5\n,0,2,1\n",
            "step,replica,a,b,c\n0,0,1,-1,0.5\n10,0,0,2,1\n",
            "\"x\" \"y\" \"z\"\n\"a b\" 1 -1 0.5\nc 0 2 1\n",
            "[\n [1, -1, 0.5],\n [0, 2, 1]\n]\n",
        ] {
            assert_eq!(rows(text).unwrap(), [[1.0, -1.0, 0.5], [0.0, 2.0, 1.0]], "{text:?}");
        }
    }

    #[test]
    fn an_array_gives_the_same_rows_in_any_type_and_order() {
        let expected: Vec<Vec<f64>> =
            (0..13).map(|t| (0..6).map(|u| f64::from(6 * t + u - 9)).collect()).collect();
        let by_rows = expected.concat();
        let by_columns =
            [0, 3, 1, 4, 2, 5].map(|u| expected.iter().map(|row| row[u]).collect::<Vec<_>>()).concat();
        for (is_fortran, values) in [(false, by_rows), (true, by_columns)] {
            let check = |dtype, bytes: fn(&f64) -> Vec<u8>| {
                let file = npy(dtype, is_fortran, &[13, 2, 3], values.iter().flat_map(bytes));
                assert_eq!(rows(file).unwrap(), expected, "{dtype}");
            };
            check("|i1", |&x| (x as i8).to_le_bytes().into());
            check(">i4", |&x| (x as i32).to_be_bytes().into());
            check("<i8", |&x| (x as i64).to_le_bytes().into());
            check("<f4", |&x| (x as f32).to_le_bytes().into());
            check(">f8", |&x| x.to_be_bytes().into());
        }
        let mut bytes = Vec::new();
        let mut archive = Npz::new(&mut bytes);
        archive.add("states", &[13, 6], expected.concat()).unwrap();
        archive.finish().unwrap();
        assert_eq!(rows(bytes).unwrap(), expected);
        let halves = npy("<f2", false, &[4], [0, 0x3c, 0, 0xb8, 1, 0, 0, 0x7c]);
        assert_eq!(rows(halves).unwrap(), [[1.0, -0.5, 0.5f64.powi(24), f64::INFINITY]]);
    }

    #[test]
    fn a_damaged_file_is_refused_with_its_place() {
        for (contents, cause) in [
            (b"a,b,c\n1,0,1\n1,0".to_vec(), "row 2 (line 3): it has 2 columns, and line 2 has 3"),
            (b"1,0,1\n1,,1".into(), "row 2: column 2 is empty"),
            (b"1 0 1\n1 O 1".into(), "row 2: \"O\" in column 2 is not a number"),
            (b"#N/A,1,1\n1,0,1".into(), "row 1: \"#N/A\" in column 1 is not a number"),
            (b"# nothing\n".into(), "it has no row"),
            (b"\xff\xfe1\0".into(), "it is in UTF-16"),
            (npy("|i1", false, &[4, 3], [0; 7]), "it is cut off in row 3 of 4"),
            (npy("|i1", true, &[4, 3], [0; 7]), "it is cut off in row 1 of 4"),
            (npy("|i1", false, &[3], [0; 7]), "more follows its array"),
            (npy("|O", false, &[3], [0; 7]), "its type is '|O'"),
            (npy("<U1", false, &[3], [0; 12]), "its type is '<U1'"),
            (npy("|i1", false, &[3], [])[..20].into(), "it is damaged or cut off in its header"),
        ] {
            let message = rows(contents).unwrap_err().to_string();
            assert!(message.starts_with(cause), "{message}");
        }
    }
}
