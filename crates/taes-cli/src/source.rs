//! The input: a named file or standard input.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use taes_terminal::{Error, Result};

use crate::failure::Failure;
use crate::input::Input;
use crate::os::{self, Identity};

/// The path that an argument names, unless it stands for a standard stream.
pub fn named(argument: Option<&Path>) -> Option<&Path> {
    argument.filter(|path| path.as_os_str() != "-")
}

pub struct Source {
    pub name: String,
    pub metadata: Metadata,
    pub input: Input,
    /// The same file, to see afterwards whether it changed.
    pub handle: File,
}

impl Source {
    /// Opens the input. `secret_file` is where the key or password will be read from.
    pub fn open(argument: Option<&Path>, secret_file: Option<&PathBuf>) -> Result<Source> {
        if let Some(folder) = named(argument).filter(|path| path.is_dir()) {
            return Err(Error::usage(format_args!(
                "{} is a folder, and this command takes one file; run it on each, as with `find -exec`",
                folder.display()
            )));
        }
        let (name, file) = match named(argument) {
            Some(path) => (path.display().to_string(), File::open(path)),
            None => ("standard input".into(), os::standard(io::stdin())),
        };
        let opened =
            file.and_then(|file| Ok((file.metadata()?, file.try_clone()?, Input::file(file)?)));
        let (metadata, handle, input) =
            opened.map_err(|error| Error::about(&name, Failure::Read(error)))?;

        // Reading the secret would use up the data.
        if input.remaining().is_none()
            && secret_file.is_some_and(|path| Identity::at(path).is(&Identity::of(&handle)))
        {
            return Err(Error::usage(format_args!(
                "the secret and the data cannot both come from {name}; put one in a file"
            )));
        }
        Ok(Source {
            name,
            metadata,
            input,
            handle,
        })
    }

    /// The start of the input, which is not consumed.
    pub fn head(&mut self) -> Result<Vec<u8>> {
        self.input
            .peek(crate::format::openssl::HEAD)
            .map_err(|error| Error::about(&self.name, Failure::Read(error)))
    }
}
