//! The lines above the edges. None of them may look like an edge, and the first edge may not look like one of them.

use super::columns::{from_and_to, is_pair};
use super::layout::{FirstLine, Layout, is_coupling};
use crate::Result;
use crate::error::ensure;
use crate::files::{Line, Table, is_value, number};

#[derive(Default)]
pub(super) struct Top {
    /// The name of each column, or none.
    pub header: Vec<String>,
    /// The line that counts the vertices, and perhaps the edges.
    pub sizes: Option<Line>,
    /// Titles and comments.
    pub headings: Vec<Line>,
    /// The next line, unless something says that it is an edge.
    pub first: Option<Line>,
}

impl Top {
    pub fn read(table: &mut Table, layout: &Layout) -> Result<Self> {
        let (said, is_array) = (layout.first_line, table.array().is_some());
        table.read_ahead()?;
        if is_array || said == Some(FirstLine::Edge) {
            return Ok(Self::default());
        }
        let (row, given) = (table.last_row()?.clone(), layout.columns.get(..2).unwrap_or_default());
        let is_by_name = given.iter().any(|name| !name.parse().is_ok_and(|position: usize| position > 0));
        let is_known = |line: &Line| match is_by_name {
            true => given.iter().all(|name| line.cells.iter().any(|cell| cell == name)),
            false => from_and_to(&Vec::from_iter(&line.cells)).is_some() && !line.cells.iter().any(is_value),
        };
        let is_told = |line: &Line| said == Some(FirstLine::Header) && line.cells.len() == row.cells.len();
        let headings = table.headings(|line| is_known(line) || is_told(line))?;

        // NumPy writes a header as a comment, but most comments are none.
        let has_names = |line: &Line| {
            let names = Vec::from_iter(&line.cells);
            let is_paired = |at: usize| names[..at].iter().any(|name| is_pair(name, names[at]));
            let is_named = is_known(line) || (1..names.len()).any(is_paired) || is_coupling(names[0]);
            is_named && !names.iter().any(|name| is_value(name))
        };
        let named = table.header(&headings, has_names);
        let named = named.filter(|line| line.cells.len() >= row.cells.len() || line.is_above_index(&row));
        let mut header = named.map(|line| line.names(row.cells.len())).unwrap_or_default();
        if let Some(line) = named.filter(|_| layout.columns.is_empty()) {
            // Columns that pandas or R has numbered are in the usual order.
            let names = Vec::from_iter(&line.cells);
            let is_numbered = [["0", "1", "2"], ["V1", "V2", "V3"]].iter().any(|all| all.starts_with(&names));
            line.refuse_if(
                !is_numbered && names.iter().all(|name| is_value(name)),
                "could be an edge or sizes",
            )?;
            let renamed = header.iter_mut().filter(|name| is_numbered && !name.is_empty());
            renamed.zip(["source", "target", "weight"]).for_each(|(name, usual)| *name = usual.into());
        }

        let is_value_at = |line: &Line, end: usize| is_value(&line.cells[end * (line.cells.len() - 1)]);
        let end = usize::from(!is_value_at(&row, 0));
        for line in
            headings.iter().filter(|line| !(is_known(line) || is_told(line) || line.is_above_index(&row)))
        {
            let text = line.text.to_lowercase();
            let is_other_model = text.contains("skew-symmetric") || text.contains("vartype=binary");
            line.refuse_if(is_other_model, "declares numbers that are not the couplings of spins")?;
            let is_edge = !line.is_comment && is_value_at(&row, end) && is_value_at(line, end);
            line.refuse_if(
                is_edge && line.cells.len() > 2 * end,
                "could be an edge; if it is a title, put # before it",
            )?;
        }

        let has_banner = headings.iter().any(|line| line.text.to_lowercase().contains("%matrixmarket"));
        let is_declared = has_banner || said == Some(FirstLine::Sizes);

        let (first, has_couplings) =
            (table.first_rows().next().cloned(), row.cells.get(2).and_then(number).is_some());
        let is_sizes = |line: &Line| {
            is_declared
                || is_value(line.text.trim()) && line.cells.len() == 1
                || header.is_empty() && has_couplings && line.cells.len() == 2
        };
        let sizes = first.clone().filter(|line| line.counts().is_some() && is_sizes(line));
        ensure!(sizes.is_some() || !is_declared, Invalid, "it does not begin with a line of sizes");
        while sizes.is_some() && table.next_line()?.is_some_and(|line| line.is_comment) {}
        let first = first.filter(|_| header.is_empty() && sizes.is_none());
        Ok(Self { header, sizes, headings, first })
    }

    /// Refuses three columns with no header, if the first could be an index: pandas and R write one by default.
    pub fn check_index(&self, rows: &[&Line]) -> Result<()> {
        let Some(rows): Option<Vec<[usize; 3]>> =
            rows.iter().map(|row| row.counts()?.try_into().ok()).collect()
        else {
            return Ok(());
        };
        let is_under_names = self.headings.iter().any(|line| !line.is_comment && line.cells.len() == 2);
        // networkx writes a path so, with spaces, and the last edge may close a ring.
        let has_spaces = self.first.as_ref().is_some_and(|line| line.separator == b' ');
        let is_path = has_spaces && rows.windows(2).all(|pair| pair[0][1] == pair[1][0]);
        let is_index = match is_under_names {
            true => rows.windows(2).all(|pair| pair[0][0] < pair[1][0]),
            false => {
                rows.len() > 2
                    && rows.iter().zip(rows[0][0].min(1)..).all(|(row, at)| row[0] == at)
                    && !is_path
            }
        };
        ensure!(
            self.first.is_none() || !is_index || rows.iter().any(|row| row[1] == row[2]),
            Invalid,
            "the first column could be vertices or an index; give --columns 1,2,3 or --columns 2,3"
        );
        Ok(())
    }
}

impl Line {
    /// Its numbers, if all its cells are whole ones.
    pub(super) fn counts(&self) -> Option<Vec<usize>> {
        self.cells.iter().map(|cell| cell.parse().ok()).collect()
    }
}
