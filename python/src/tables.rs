//! Arrays, frames and labels, which go through the library's one reader.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use swtree::files::Table;

use crate::job::Result;

#[derive(FromPyObject)]
pub enum Source<'py> {
    /// The header and the data of an `.npy` file. The data are read where they lie.
    Array(PyBackedBytes, PyReadonlyArray1<'py, u8>),
    Text(PyBackedBytes),
    File(PathBuf),
}

impl Source<'_> {
    pub fn table(&self) -> Result<Table<'_>> {
        Ok(self.opener()?()?)
    }

    /// What opens the table, on any thread and as often as is needed.
    pub fn opener<'a>(&'a self) -> Result<Box<dyn Fn() -> swtree::Result<Table<'a>> + Sync + 'a>> {
        Ok(match self {
            Self::Array(header, data) => {
                let data = data.as_slice().map_err(PyErr::from)?;
                Box::new(move || Table::from_array(header, data))
            }
            Self::Text(text) => Box::new(move || Table::from_bytes(text)),
            Self::File(path) => Box::new(move || Table::open(path)),
        })
    }
}

#[pyfunction]
pub fn places(labels: Vec<String>, names: Vec<String>) -> Option<Vec<usize>> {
    swtree::files::places(&labels, &names)
}
