//! Reading and writing files. Nothing here knows of spins.
//!
//! Edge lists, matrices and samples are all read from a [`Table`]. `docs/files.md` has its rules.

mod array;
pub(crate) mod destination;
mod digits;
pub(crate) mod labels;
mod lines;
pub(crate) mod npz;
mod numbers;
mod table;
#[cfg(test)]
pub(crate) mod testing;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use labels::places;
pub(crate) use lines::{Line, is_value, number};
pub(crate) use numbers::{Numbers, is_index_name};
pub use table::Table;

use crate::error::ensure;
use crate::{Error, Result, limits};

/// Reads a text file of a bounded size.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut text = String::new();
    let read = File::open(path).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_string(&mut text));
    let size = read.map_err(unreadable)? as u64;
    ensure!(size <= limits::FILE_BYTES, TooLarge, "a file holds at most {} MiB", limits::FILE_BYTES >> 20);
    Ok(text)
}

/// The bytes of a table. Only an array in Fortran order asks for a seek, which a pipe refuses.
trait Stream: io::BufRead + io::Seek + Send {}

impl<T: io::BufRead + io::Seek + Send> Stream for T {}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::Invalid(error.to_string())
}
