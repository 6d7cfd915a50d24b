//! A transition matrix from a table, as people save them.

use std::path::Path;

use super::FiniteChain;
use super::rounding::Rounding;
use super::rows::NormalisedRows;
use crate::dense::Kernel;
use crate::error::ensure;
use crate::files::labels::{by_number, order, places};
use crate::files::{Numbers, Table};
use crate::{Error, Result, progress};

/// The fewest decimals to which a saved matrix may be rounded: those of C's `%f` and `%g`.
const DECIMALS: usize = 6;

/// The numbers of a file, each row with its place, and the labels of its rows and columns, if it has any.
#[derive(Default)]
struct SavedMatrix {
    rows: Vec<Vec<f64>>,
    places: Vec<String>,
    labels: [Vec<String>; 2],
}

impl FiniteChain {
    /// The chain whose transition matrix is in this file, as `.npy` or as rows of text.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(Table::open(path)?)
    }

    /// The chain whose transition matrix is this table. Its states are in the order of the rows.
    ///
    /// Columns go by their labels. If only the columns sum to 1, the matrix is transposed. It may be of short floats, or
    /// rounded to as few as six decimals. [`FiniteChain::note`] says what was done. Otherwise this is
    /// [`FiniteChain::from_rows`].
    pub fn read(table: Table) -> Result<Self> {
        table.read(|mut table| {
            let binary = table.array().and_then(|array| array.precision);
            let mut numbers = Numbers::new(table)?;
            let mut saved = SavedMatrix::read(&mut numbers)?;
            saved.check_entries()?;
            saved.sort_columns()?;
            let is_transposed = saved.orient(binary.map(|(bits, _)| 0.5f64.powi(bits)))?;
            let given = super::square(saved.rows)?;
            // A program prints all entries alike. If they need fewer digits than it printed, none was cut off.
            let printed = Rounding::decimal(&given).filter(|rounding| {
                let needed = rounding.places().unwrap_or(rounding.digits).max(rounding.digits) as usize;
                numbers.decimals.is_some_and(|written| needed >= written.max(DECIMALS))
            });
            Ok(Self {
                is_transposed,
                ..Self::of_rows(NormalisedRows::new(given, binary.map(Rounding::binary).or(printed)))?
            })
        })
    }
}

impl SavedMatrix {
    fn read(numbers: &mut Numbers) -> Result<Self> {
        if let Some(shape) = numbers.table.array().map(|array| &array.shape) {
            ensure!(
                shape.len() == 2,
                Invalid,
                "a matrix has two sides, and this array has the shape {shape:?}"
            );
        }
        let (mut saved, mut row) = (Self::default(), Vec::new());
        while numbers.read(&mut row)? {
            progress::checkpoint();
            // One row and one column may yet turn out to be labels.
            Kernel::<f64>::check_size((row.len() - 1).max(saved.rows.len()).max(1))?;
            saved.rows.push(row.clone());
            saved.places.push(numbers.place());
            saved.labels[0].extend(numbers.index.last().cloned());
        }
        saved.labels[1] = numbers.names().into();
        // Two labels look like a row, and an index without a header like a column, until there is one too many.
        if saved.rows.len() == 3 && [&[0.0, 1.0][..], &[1.0, 2.0]].contains(&&saved.rows[0][..]) {
            saved.rows.remove(0);
            saved.places.remove(0);
        } else if saved.rows.iter().all(|row| row.len() == saved.rows.len() + 1 && row[0].fract() == 0.0)
            && saved.rows.iter().any(|row| row[0] > 0.0)
        {
            let index = saved.rows.iter_mut().map(|row| row.remove(0).to_string()).collect();
            saved.labels = [index, saved.labels[1].iter().skip(1).cloned().collect()];
        }
        Ok(saved)
    }

    fn check_entries(&self) -> Result<()> {
        let (height, width) = (self.rows.len(), self.rows.first().map_or(0, Vec::len));
        ensure!(height == width, Invalid, "a transition matrix is square, and this is {height} by {width}");
        for (row, place) in self.rows.iter().zip(&self.places) {
            if let Some(y) = row.iter().position(|entry| !(entry.is_finite() && *entry >= 0.0)) {
                let is_generator = row.iter().sum::<f64>().abs() < -1e-6 * row[y];
                let advice = if is_generator {
                    "; for a generator Q, give I + Q/r with r its largest rate"
                } else {
                    ""
                };
                let cause = format!("{place}: {} in column {} is no probability{advice}", row[y], y + 1);
                return Err(Error::Invalid(cause));
            }
        }
        Ok(())
    }

    /// Puts the columns in the order of the rows. Labels that are not the same names must not hint at another order.
    fn sort_columns(&mut self) -> Result<()> {
        let [rows, columns] = &self.labels;
        // R turns the columns `2,0,1` into `X2,X0,X1`, but rows may also have been numbered anew.
        let orders =
            by_number(rows).zip(by_number(columns)).filter(|_| !rows.is_empty() && !columns.is_empty());
        let is_clear = places(columns, rows).is_some() || orders.as_ref().is_none_or(|(a, b)| a == b);
        ensure!(is_clear, Invalid, "the columns could go by place or by label; label them as the rows are");
        let by_place = orders.map(|_| (0..rows.len()).collect());
        if let Some(order) = order(columns, rows, by_place)?.filter(|order| !order.is_sorted()) {
            self.rows.iter_mut().for_each(|row| *row = order.iter().map(|&y| row[y]).collect());
        }
        Ok(())
    }

    /// Makes the rows sum to 1 up to rounding, which is relative for short floats. Says whether that took a transpose.
    fn orient(&mut self, relative: Option<f64>) -> Result<bool> {
        let is_law = |row: &Vec<f64>| {
            let slack = match relative {
                // Sums that were formed in that precision have its rounding too.
                Some(relative) => relative * (2.0 + (row.len() as f64).sqrt()),
                None => {
                    0.5 / 10f64.powi(DECIMALS as i32)
                        * row.iter().filter(|&&it| it != 0.0).count().max(2) as f64
                }
            };
            (row.iter().sum::<f64>() - 1.0).abs() <= slack + 1e-12
        };
        let Some(x) = self.rows.iter().position(|row| !is_law(row)) else { return Ok(false) };
        let (place, total) = (&self.places[x], self.rows[x].iter().sum::<f64>() as f32);
        self.rows = (0..self.rows.len()).map(|y| self.rows.iter().map(|row| row[y]).collect()).collect();
        ensure!(
            self.rows.iter().all(is_law),
            Invalid,
            "{place} sums to {total}, not 1; if the entries are counts or rounded, divide each row by its sum"
        );
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::testing::npy;
    use crate::{Evidence, ratio};

    fn load(contents: impl AsRef<[u8]>) -> Result<FiniteChain> {
        FiniteChain::read(Table::from_bytes(contents.as_ref())?)
    }

    #[test]
    fn one_chain_is_read_however_it_was_saved() {
        let check = |contents: &[u8], is_transposed: bool| {
            let chain = load(contents).unwrap();
            assert_eq!(chain.stationary(), [ratio(1, 3), ratio(2, 3)], "{}", contents.escape_ascii());
            assert_eq!((chain.evidence(), chain.note().is_some()), (Evidence::Exact, is_transposed));
        };
        for text in [
            "0.5 0.5\n0.25 0.75\n",
            "0,1\n0.5,0.5\n0.25,0.75\n",
            ",0,1\n0,0.5,0.5\n1,0.25,0.75\n",
            "0\t0.5\t0.5\n1\t0.25\t0.75\n",
            "state,0,1\n0,0.5,0.5\n1,0.25,0.75\n",
            ",1,0\n0,0.5,0.5\n1,0.75,0.25\n",
            "\"wet\" \"dry\"\n\"dry\" 0.5 0.5\n\"wet\" 0.75 0.25\n",
            "     1     0\n0  0.50  0.50\n1  0.75  0.25\n",
            "P 7 3\n3 0.5 0.5\n7 0.75 0.25\n",
            "0.500000 0.500000\n0.250000 0.750000\n",
            "from;dry;wet\ndry;1/2;1/2\nwet;0,25;0,75\n",
        ] {
            check(text.as_bytes(), false);
        }
        let by_columns = [0.5, 0.25, 0.5, 0.75f64].map(f64::to_le_bytes).concat();
        check(&npy("<f8", true, &[2, 2], by_columns.clone()), false);
        check(&npy("<f8", false, &[2, 2], by_columns), true);
    }

    #[test]
    fn rows_of_few_digits_earn_only_numerical_evidence() {
        let singles = npy("<f4", false, &[3, 3], [(1.0f32 / 3.0).to_le_bytes(); 9].concat());
        for contents in [singles, "0.333333 0.333333 0.333333\n".repeat(3).into_bytes()] {
            let chain = load(contents).unwrap();
            assert_eq!([chain.evidence(), chain.mixing_time().unwrap().evidence], [Evidence::Numerical; 2]);
            assert!(chain.note().unwrap().contains("taken as rounded"));
        }
    }

    #[test]
    fn what_is_no_transition_matrix_is_refused_with_its_cause() {
        for (text, cause) in [
            ("# P\n0.5 0.5\n0.5 0.499\n", "row 2 (line 3) sums to 0.999, not 1"),
            ("0.5 0.5\nnan 1\n", "row 2: NaN in column 1 is no probability"),
            ("-2 2\n1 -1\n", "for a generator Q"),
            ("0.5 0.5 0\n0.5 0 0.5\n", "this is 2 by 3"),
            (",B,A\na,0.5,0.5\nb,0.75,0.25\n", "by place or by label"),
            (",X1,X0\n0,0.5,0.5\n1,0.75,0.25\n", "by place or by label"),
            ("1 0\n0 1\n", "never reach each other"),
        ] {
            let message = load(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        assert!(matches!(load("0 ".repeat(5000)), Err(Error::TooLarge(_))));
    }
}
