//! The input: a named file or standard input.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use taes_file::folder::Stat;
use taes_file::pipeline::Input;
use taes_terminal::{Error, Result, streams};

use super::stream::Stream;
use crate::failure::Failure;
use crate::os;

/// The name under which standard input can be compared with other files.
pub const STANDARD_INPUT: &str = "/dev/stdin";
/// Enough of a file to recognise it, even as escaped base64 in UTF-16.
pub const HEAD: usize = 512;

pub fn is_standard_stream(argument: &Path) -> bool {
    argument.as_os_str() == "-"
}

/// The path that an argument names, unless it stands for a standard stream.
pub fn named(argument: Option<&Path>) -> Option<&Path> {
    argument.filter(|path| !is_standard_stream(path))
}

/// What messages call the file that an argument names, or else the `standard` stream.
pub fn name_of(argument: Option<&Path>, standard: &str) -> String {
    named(argument).map_or(format!("standard {standard}"), |path| {
        path.display().to_string()
    })
}

/// The status of a file that a run reads. Windows has no file called [`STANDARD_INPUT`].
pub fn stat_of(path: &Path) -> io::Result<Stat> {
    match path == Path::new(STANDARD_INPUT) {
        true => Stat::of(&streams::input()?),
        false => Stat::at(path),
    }
}

/// Not `Path::is_dir`, whose look would use up the connection of a named pipe on Windows.
pub fn is_folder(path: &Path) -> bool {
    Stat::at(path).is_ok_and(|found| found.is_folder())
}

pub struct Source {
    pub name: String,
    pub input: Input,
    pub original: Original,
}

/// The file behind an input, as it was before any of it was read.
pub struct Original {
    pub file: File,
    pub stat: Stat,
    path: Option<PathBuf>,
    /// Another program may have read the start of an inherited descriptor.
    pub is_read_from_start: bool,
}

impl Source {
    /// Opens the input. `secret_files` are where the secrets will be read from.
    pub fn open(argument: Option<&Path>, secret_files: &[PathBuf]) -> Result<Source> {
        let (path, name) = (named(argument), name_of(argument, "input"));
        if path.is_some_and(is_folder) {
            return Err(Error::usage(format_args!(
                "{name} is a folder, and this command takes one file; run it on each, as with `find -exec`"
            )));
        }
        let source = Source::new(Original::open(path), name)?;
        let Source {
            name,
            input,
            original,
        } = &source;

        // Reading the secret would use up the data.
        let is_shared = |secret: &PathBuf| {
            path.is_none() && secret == Path::new(STANDARD_INPUT)
                || input.remaining().is_none()
                    && stat_of(secret).is_ok_and(|secret| original.is(&secret))
        };
        if secret_files.iter().any(is_shared) {
            return Err(Error::usage(format_args!(
                "the secret and the data cannot both come from {name}; put one in a file"
            )));
        }
        Ok(source)
    }

    /// Reads a file that is open already.
    pub fn of(file: File, name: String) -> Result<Source> {
        Source::new(Original::of(file, None), name)
    }

    fn new(original: io::Result<Original>, name: String) -> Result<Source> {
        let failed = |error| Failure::Read(error).about(&name);
        let original = original.map_err(failed)?;
        let input = original.input().map_err(failed)?;
        Ok(Source {
            name,
            input,
            original,
        })
    }

    /// The start of the input, which is not consumed.
    pub fn head(&mut self) -> Result<Vec<u8>> {
        self.input
            .peek(HEAD)
            .map_err(|error| Failure::Read(error).about(&self.name))
    }
}

impl Original {
    fn open(path: Option<&Path>) -> io::Result<Original> {
        // A closed stream must not be read as an empty one under the name /dev/stdin either.
        if let Some(number @ 0..3) = path.and_then(os::descriptor_named) {
            streams::descriptor(number, false)?;
        }
        Original::of(path.map_or_else(streams::input, File::open)?, path)
    }

    fn of(mut file: File, path: Option<&Path>) -> io::Result<Original> {
        let stat = Stat::of(&file)?;
        Ok(Original {
            is_read_from_start: !stat.is_file() || stat.size == 0 || file.stream_position()? == 0,
            path: path.map(Path::to_owned),
            stat,
            file,
        })
    }

    fn input(&self) -> io::Result<Input> {
        let file = self.file.try_clone()?;
        if Input::can_seek(&self.stat) || self.stat.is_folder() {
            return Input::file(file);
        }
        os::widen_pipe(&file);
        Ok(Input::stream(Stream::new(file)))
    }

    /// Whether `other` is this file, or has taken its name since it was opened.
    pub fn is(&self, other: &Stat) -> bool {
        let named = self.path.as_deref().map(Stat::at);
        let mut looks = [Stat::of(&self.file)].into_iter().chain(named).flatten();
        looks.any(|found| found.is_same_file(other))
    }

    /// Closes it. Windows replaces a file that is open only on NTFS, and some mounts never do.
    pub fn close(self) {}

    pub fn ensure_unchanged(&self) -> Result<(), Failure> {
        Stat::of(&self.file)
            .and_then(|now| self.stat.ensure_unchanged(&now))
            .map_err(Failure::Read)
    }
}
