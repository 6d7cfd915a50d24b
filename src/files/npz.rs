//! Writes NumPy's `.npy`, and `.npz`: a zip archive with one `.npy` file for each array.

use std::io::{self, BufWriter, Write};

use npyz::{AutoSerialize, WriteOptions, WriterBuilder};
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

/// An archive that is being written. The same arrays give the same bytes, since no date is stored.
pub(crate) struct Npz<'a>(ZipWriter<StreamWriter<&'a mut dyn Write>>);

impl<'a> Npz<'a> {
    pub fn new(sink: &'a mut dyn Write) -> Self {
        Self(ZipWriter::new_stream(sink))
    }

    /// Begins an array of about so many bytes, and gives the place to which [`write_npy`] should write it.
    pub fn start(&mut self, name: &str, bytes: usize) -> io::Result<&mut dyn Write> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        self.0.start_file(format!("{name}.npy"), options.large_file(bytes >= 1 << 31))?;
        Ok(&mut self.0)
    }

    pub fn add<T: AutoSerialize>(
        &mut self,
        name: &str,
        shape: &[usize],
        values: impl IntoIterator<Item = T>,
    ) -> io::Result<()> {
        write_npy(self.start(name, shape.iter().product::<usize>() * size_of::<T>())?, shape, values)
    }

    pub fn finish(self) -> io::Result<()> {
        Ok(self.0.finish().map(drop)?)
    }
}

/// Writes an array whose last index runs fastest. An empty `shape` is that of a single number.
pub(crate) fn write_npy<T: AutoSerialize>(
    sink: &mut dyn Write,
    shape: &[usize],
    values: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let shape = Vec::from_iter(shape.iter().map(|&side| side as u64));
    let mut writer =
        WriteOptions::new().default_dtype().shape(&shape).writer(BufWriter::new(sink)).begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}

#[cfg(test)]
mod tests {
    use npyz::NpyFile;

    use super::*;

    #[test]
    fn an_archive_holds_each_array_as_an_npy_file() {
        let mut bytes = Vec::new();
        let mut archive = Npz::new(&mut bytes);
        archive.add("states", &[2, 3], [1i8, -1, 1, 1, 1, -1]).unwrap();
        archive.add("gap", &[], [0.25]).unwrap();
        archive.finish().unwrap();
        let mut archive = zip::ZipArchive::new(io::Cursor::new(bytes)).unwrap();
        let states = NpyFile::new(archive.by_name("states.npy").unwrap()).unwrap();
        assert_eq!(states.shape(), [2, 3]);
        assert_eq!(states.into_vec::<i8>().unwrap(), [1, -1, 1, 1, 1, -1]);
        assert_eq!(
            NpyFile::new(archive.by_name("gap.npy").unwrap()).unwrap().into_vec::<f64>().unwrap(),
            [0.25]
        );
    }
}
