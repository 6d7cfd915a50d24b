//! Text as lines, a line as cells, and a cell as a number.

use std::collections::VecDeque;

use csv::{Reader, ReaderBuilder, StringRecord};

use super::{Stream, unreadable};
use crate::error::{ensure, excerpt};
use crate::{Error, Result, limits};

/// A line that holds something.
#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    /// From 1.
    pub number: usize,
    pub text: String,
    /// Without the spaces, quotes and square brackets around them, and without empty ones at either end. A Python
    /// tuple or dictionary is one cell.
    pub cells: StringRecord,
    pub separator: u8,
    /// The empty cells before the first.
    pub indent: usize,
    pub is_comment: bool,
}

impl Line {
    /// Refuses the file for a fault of this line, and quotes the line.
    pub fn refuse_if(&self, is_faulty: bool, fault: impl std::fmt::Display) -> Result<()> {
        ensure!(!is_faulty, Invalid, "line {}: {:?} {fault}", self.number, excerpt(self.text.trim()));
        Ok(())
    }

    /// Its cells as the header of so many columns. If it is one short, the first has no name.
    pub fn names(&self, width: usize) -> Vec<String> {
        (self.cells.len() < width).then_some("").into_iter().chain(&self.cells).map(Into::into).collect()
    }
}

pub(super) struct Lines<'a> {
    stream: Box<dyn Stream + 'a>,
    /// The current line, and its number.
    pub bytes: Vec<u8>,
    pub number: usize,
    /// That line ended in a carriage return, to which a line feed may belong.
    after_return: bool,
    /// For the last separator. It is fed a line at a time, so that a stray quote cannot swallow the lines below.
    parser: Option<(u8, Reader<VecDeque<u8>>)>,
}

impl<'a> Lines<'a> {
    pub fn new(stream: Box<dyn Stream + 'a>) -> Self {
        Self { stream, bytes: Vec::new(), number: 0, after_return: false, parser: None }
    }

    /// Moves to the next line, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.bytes.clear();
        self.number += 1;
        loop {
            let buffer = self.stream.fill_buf().map_err(unreadable)?;
            let Some(&first) = buffer.first() else { return Ok(!self.bytes.is_empty()) };
            let start = usize::from(std::mem::take(&mut self.after_return) && first == b'\n');
            let end = memchr::memchr2(b'\n', b'\r', &buffer[start..]).map(|length| start + length);
            self.bytes.extend_from_slice(&buffer[start..end.unwrap_or(buffer.len())]);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let (used, most) = (end.map_or(buffer.len(), |end| end + 1), limits::LINE_BYTES);
            self.stream.consume(used);
            ensure!(self.bytes.len() <= most, TooLarge, "line {} is over {} MiB", self.number, most >> 20);
            if end.is_some() {
                return Ok(true);
            }
        }
    }

    /// The current line, unless it is blank.
    pub fn split(&mut self) -> Result<Option<Line>> {
        let bytes = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        let (before, comment) = bytes.split_at(comment_start(bytes));
        let is_comment = before.iter().all(|byte| b" \t,;\"[]".contains(byte));
        let text = match is_comment {
            true => String::from_utf8_lossy(comment).into_owned(),
            false => String::from_utf8(before.into())
                .map_err(|_| Error::Invalid(format!("line {} is not text in UTF-8", self.number)))?,
        };
        let content = if is_comment { text.trim_start_matches(['#', '%', '/']) } else { &text };
        let separator = separator(content);
        let (cells, indent) = self.cells(content, separator)?;
        let line = Line { number: self.number, text, cells, separator, indent, is_comment };
        Ok((!line.cells.is_empty()).then_some(line))
    }

    fn cells(&mut self, text: &str, separator: u8) -> Result<(StringRecord, usize)> {
        let (mut fields, mut cells) = (StringRecord::new(), StringRecord::new());
        if text.trim().is_empty() || text.matches('"').count() % 2 == 1 {
            return Ok((text.lines().filter(|text| text.contains('"')).collect(), 0));
        }
        let usable = self.parser.take().filter(|(last, parser)| *last == separator && !parser.is_done());
        let (_, parser) = self.parser.insert(usable.unwrap_or_else(|| {
            let mut builder = ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(separator);
            (separator, builder.from_reader(VecDeque::new()))
        }));
        parser.get_mut().extend(text.as_bytes());
        parser.get_mut().push_back(b'\n');
        parser.read_record(&mut fields).map_err(unreadable)?;

        let (mut joined, mut depth, mut indent, mut empty) = (String::new(), 0, 0, 0);
        for (field, count) in fields.iter().zip(1..) {
            joined.push_str(field);
            // The parser has taken the quotes of a cell that begins with one, but not those after a space.
            let may_nest = depth != 0 || field.trim_start().starts_with(['"', '{', '(']);
            depth = if may_nest { field.bytes().fold(depth, nested) } else { 0 };
            if depth != 0 && count < fields.len() {
                joined.push(separator.into());
                continue;
            }
            match joined.trim_matches(|c: char| c.is_whitespace() || "\"'[],".contains(c)) {
                "" if cells.is_empty() => indent += 1,
                "" => empty += usize::from(!separator.is_ascii_whitespace()),
                cell => {
                    cells.extend(std::iter::repeat_n("", std::mem::take(&mut empty)));
                    // People who type tabs also type spaces.
                    let words = || cell.split_whitespace();
                    match cell.contains(' ') && words().all(|word| number(word).is_some()) {
                        true => cells.extend(words()),
                        false => cells.push_field(cell),
                    }
                }
            }
            joined.clear();
        }
        Ok((cells, indent))
    }
}

/// Counts the parentheses and braces that are open, in twos, and an open quote in the last bit.
fn nested(depth: usize, byte: u8) -> usize {
    match byte {
        b'"' => depth ^ 1,
        b'(' | b'{' if depth & 1 == 0 => depth + 2,
        b')' | b'}' if depth & 1 == 0 => depth.saturating_sub(2),
        _ => depth,
    }
}

/// Where a comment begins, or else the line's end. A `#` within a word or a quoted value begins none.
fn comment_start(line: &[u8]) -> usize {
    let begins = |mark: &str| line.trim_ascii_start().starts_with(mark.as_bytes());
    if ["%", "//", "\"#", "```"].into_iter().any(begins) {
        return 0;
    }
    let is_apart =
        |&at: &usize| at == 0 || !(line[at - 1].is_ascii_alphabetic() || b"'\"".contains(&line[at - 1]));
    // A spreadsheet writes these for a value that it could not work out.
    let errors = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"];
    let is_error = |at: usize| errors.iter().any(|error| line[at..].starts_with(error.as_bytes()));
    memchr::memchr_iter(b'#', line).filter(is_apart).find(|&at| !is_error(at)).unwrap_or(line.len())
}

/// What parts the cells of `line`. A comma beside a semicolon or a tab is a decimal comma.
fn separator(line: &str) -> u8 {
    let line = line.trim().as_bytes();
    let is_exposed = |mark: u8| {
        let mut depths =
            line.iter().scan(0, |depth, &byte| Some(std::mem::replace(depth, nested(*depth, byte))));
        line.contains(&mark) && line.iter().any(|&byte| depths.next() == Some(0) && byte == mark)
    };
    b";\t,|".iter().copied().find(|&mark| is_exposed(mark)).unwrap_or(b' ')
}

/// The number in a cell. It may have a decimal comma, or be a fraction, a truth value or the `repr` of a NumPy scalar.
pub(crate) fn number(cell: &str) -> Option<f64> {
    let decimal = |text: &str| text.trim().replace(',', ".").replace('−', "-").parse::<f64>().ok();
    cell.parse().ok().or_else(|| match (cell.split_once('/'), cell.strip_prefix("np.")) {
        (Some((top, bottom)), _) => Some(decimal(top)? / decimal(bottom)?),
        (_, Some(call)) => decimal(call.split_once('(')?.1.strip_suffix(')')?),
        _ if cell.eq_ignore_ascii_case("true") => Some(1.0),
        _ if cell.eq_ignore_ascii_case("false") => Some(0.0),
        _ => decimal(cell),
    })
}

/// Whether a cell is a number, a tuple or a dictionary, as no word of a title is.
pub(crate) fn is_value(cell: &str) -> bool {
    cell.starts_with(['(', '{']) || number(cell).is_some()
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn cells(text: &str) -> Vec<String> {
        let mut lines = Lines::new(Box::new(std::io::Cursor::new(text)));
        lines.advance().unwrap();
        lines.split().unwrap().unwrap_or_default().cells.iter().map(Into::into).collect()
    }

    #[test]
    fn a_line_is_parted_as_its_writer_meant() {
        for (line, expected) in [
            ("  1   -1 ", &["1", "-1"][..]),
            ("1, 0,,2,", &["1", "0", "", "2"]),
            ("0,5;0,5", &["0,5", "0,5"]),
            ("0 1\t\t0.5", &["0", "1", "0.5"]),
            (" [ 0.5  0.5]]", &["0.5", "0.5"]),
            ("\"O\"\"Hare\",\"Portland, OR\", \"a, b\"", &["O\"Hare", "Portland, OR", "a, b"]),
            ("(0, 1) (1, 1) {'a': 1, 'b': 2}", &["(0, 1)", "(1, 1)", "{'a': 1, 'b': 2}"]),
        ] {
            assert_eq!(cells(line), expected);
        }
        for cell in ["-.5", "−0,5", "-1/2", "-5E-1", "np.float64(-0.5)"] {
            assert_eq!(number(cell), Some(-0.5), "{cell}");
        }
        assert_eq!(["", "1.2.3", "5%", "s0"].map(number), [None; 4]);
    }
}
