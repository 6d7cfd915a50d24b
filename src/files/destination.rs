//! The one way in which a file is written.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use crate::error::ensure;
use crate::{Error, Result};

/// A place for output that was found writable. It is opened before the work, and written after it.
#[derive(Debug)]
pub(crate) struct Destination {
    /// As the user gave it.
    path: PathBuf,
    way: Way,
}

#[derive(Debug)]
enum Way {
    StandardOutput,
    /// A pipe, a device, or a file that the shell has opened, as `/dev/fd/3` is.
    Append(File),
    /// A file that cannot be swapped for a new one: it has other names, or its folder is read-only.
    Overwrite(File),
    /// The file at the end of the links. It is replaced whole or not at all, and keeps its permissions.
    Replace(PathBuf),
}

impl Destination {
    /// Refuses a path that cannot be written, or that is one of `inputs` under any name. `-` is standard
    /// output. Nothing is created or changed yet.
    pub fn open<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self> {
        let dash = path.as_os_str() == "-";
        let own = if dash { Handle::stdout().ok() } else { identity(path) };
        // A terminal may be both read and written.
        for input in inputs {
            ensure!(
                own.is_none() || own != identity(input),
                Invalid,
                "cannot write {path:?}: it is the input {input:?}"
            );
        }
        let is_named_so =
            ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name));
        let printed = is_named_so || own.is_some() && own == Handle::stdout().ok();
        let way = match dash || printed {
            true => Way::StandardOutput,
            false => Way::to(path).map_err(|error| refusal(path, &error))?,
        };
        Ok(Self { path: path.into(), way })
    }

    /// Whether it is standard output, which should then carry nothing else.
    #[cfg(feature = "cli")]
    pub fn is_stdout(&self) -> bool {
        matches!(self.way, Way::StandardOutput)
    }

    pub fn write(self, contents: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
        self.write_by(&|sink| sink.write_all(contents.as_ref()))
    }

    /// Likewise for contents that are too large to hold twice.
    pub fn write_by(self, contents: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let put = |sink: &mut dyn Write| {
            let mut sink = BufWriter::new(sink);
            contents(&mut sink).and_then(|()| sink.flush())
        };
        match self.way {
            // As with any other output, a reader may leave early.
            Way::StandardOutput => put(&mut io::stdout())
                .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }),
            Way::Append(mut file) => put(&mut file),
            Way::Overwrite(mut file) => {
                put(&mut file).and_then(|()| file.stream_position()).and_then(|length| file.set_len(length))
            }
            Way::Replace(target) => {
                AtomicWriteFile::open(target).and_then(|mut file| put(&mut file).and_then(|()| file.commit()))
            }
        }
        .map_err(|error| refusal(&self.path, &error))
    }
}

impl Way {
    fn to(path: &Path) -> io::Result<Self> {
        let found = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        // `canonicalize` would not follow a link to a file that is yet to be made.
        let (mut target, mut held_open) = (path.to_path_buf(), false);
        while let Ok(next) = fs::read_link(&target) {
            target.pop();
            held_open |= fs::canonicalize(&target).is_ok_and(|folder| folder.starts_with("/proc"));
            target.push(next);
        }
        let Some(found) = found else {
            if target.to_string_lossy().trim_end_matches('.').ends_with(std::path::is_separator) {
                return Err(ErrorKind::IsADirectory.into());
            }
            return AtomicWriteFile::open(&target)?.discard().map(|()| Self::Replace(target));
        };
        if held_open || !found.is_file() {
            return OpenOptions::new().append(true).open(path).map(Self::Append);
        }
        // A rename would replace even a read-only file.
        let file = OpenOptions::new().write(true).open(path)?;
        match AtomicWriteFile::open(&target) {
            Ok(_) if has_other_names(&found) => Ok(Self::Overwrite(file)),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(Self::Overwrite(file)),
            trial => trial?.discard().map(|()| Self::Replace(target)),
        }
    }
}

/// Refuses a folder in which no file could be saved. One that is missing is not made yet.
#[cfg(feature = "cli")]
pub(crate) fn check_folder(folder: &Path) -> Result<()> {
    ensure!(folder.as_os_str() != "-", Invalid, "this output is a folder of files, so it cannot be `-`");
    let nearest = folder.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
    AtomicWriteFile::open(nearest.unwrap_or(Path::new(".")).join("trial"))
        .and_then(AtomicWriteFile::discard)
        .map_err(|error| refusal(folder, &error))
}

fn refusal(path: &Path, error: &io::Error) -> Error {
    Error::Invalid(format!("cannot write {path:?}: {error}"))
}

/// What all the names of a regular file share. Any other is not opened, since a pipe would wait for its other end.
fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}
