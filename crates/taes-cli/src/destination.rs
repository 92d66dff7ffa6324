//! The output: what may be written where, and a file that is whole or absent.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use taes_file::atomic::AtomicFile;
use taes_terminal::{Error, Result};

use crate::args::OutputArgs;
use crate::os::{self, Identity};
use crate::source::named;

/// What is to be written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// Binary, so kept from terminals.
    Ciphertext,
    /// Ciphertext in base64.
    Text,
    /// Plaintext or a key: for its owner alone.
    Secret,
    /// Binary, and perhaps to be used as a key.
    Random,
}

/// The files that the work reads, and that the output could destroy.
#[derive(Default)]
pub struct InUse<'a> {
    pub input: Option<&'a File>,
    /// Whether the input can be had back from the output, or is proven right before it is replaced.
    pub input_is_replaceable: bool,
    pub secret_file: Option<&'a PathBuf>,
}

pub struct Destination {
    pub name: String,
    pub is_standard_output: bool,
    pub written: u64,
    target: Target,
}

enum Target {
    Direct(File),
    Atomic(AtomicFile),
}

impl Destination {
    pub fn open(args: &OutputArgs, content: Content, in_use: &InUse<'_>) -> Result<Destination> {
        let path = named(args.path.as_deref())
            .filter(|path| !["/dev/stdout", "/dev/fd/1"].map(Path::new).contains(path));
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let failed = |error| Error::writing(&name, error);
        let target = match path {
            None => {
                let file = os::standard(io::stdout()).map_err(failed)?;
                in_use.check(
                    &name,
                    &file.metadata().map_err(failed)?,
                    Identity::of(&file),
                    false,
                )?;
                Target::Direct(file)
            }
            Some(path) => match fs::metadata(path) {
                Ok(found) if found.is_dir() => {
                    return Err(Error::usage(format_args!(
                        "{name} is a folder; name a file in it"
                    )));
                }
                Ok(found) if !found.is_file() => {
                    in_use.check(&name, &found, Identity::at(path), false)?;
                    Target::Direct(OpenOptions::new().write(true).open(path).map_err(failed)?)
                }
                found => {
                    let found = found.ok();
                    found.iter().try_for_each(|found| {
                        in_use.check(&name, found, Identity::at(path), true)
                    })?;
                    Target::Atomic(create(path, found, content, args.force).map_err(|error| {
                        match error.kind() {
                            io::ErrorKind::AlreadyExists => {
                                Error::failed(format!("{name} exists; pass --force to replace it"))
                            }
                            _ => failed(error),
                        }
                    })?)
                }
            },
        };
        if let Target::Direct(file) = &target {
            if matches!(content, Content::Ciphertext | Content::Random) && file.is_terminal() {
                return Err(Error::usage(
                    "binary output is not written to a terminal; pass -o FILE, or redirect it",
                ));
            }
            os::widen_pipe(file);
        }
        Ok(Destination {
            name,
            is_standard_output: path.is_none(),
            written: 0,
            target,
        })
    }

    pub fn is_terminal(&self) -> bool {
        self.file().is_terminal()
    }

    fn file(&self) -> &File {
        match &self.target {
            Target::Direct(file) => file,
            Target::Atomic(atomic) => atomic.file(),
        }
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result {
        self.write_all(bytes)
            .map_err(|error| Error::writing(&self.name, error))
    }

    /// Declares the output whole. Without this call a named file never appears.
    pub fn finish(self) -> Result {
        let result = match self.target {
            Target::Atomic(atomic) => atomic.commit(),
            // A disk reports its errors only when it is flushed.
            Target::Direct(file) if file.metadata().is_ok_and(|found| os::is_disk(&found)) => {
                file.sync_all()
            }
            Target::Direct(_) => Ok(()),
        };
        result.map_err(|error| Error::writing(self.name, error))
    }
}

fn create(
    path: &Path,
    existing: Option<Metadata>,
    content: Content,
    force: bool,
) -> io::Result<AtomicFile> {
    match fs::symlink_metadata(path) {
        Ok(_) if !force => return Err(io::ErrorKind::AlreadyExists.into()),
        // Better now than after the work: a name that is too long, say, or that of a missing folder.
        Err(error)
            if error.kind() != io::ErrorKind::NotFound || path.to_string_lossy().ends_with('/') =>
        {
            return Err(error);
        }
        _ => {}
    }
    let mode = match content {
        Content::Secret | Content::Random => 0o600,
        Content::Ciphertext | Content::Text => existing.as_ref().map_or(0o666, os::mode),
    };
    // As with a shell's `>`, a symbolic link leads to the file that is replaced.
    let resolved = if existing.is_some() {
        fs::canonicalize(path)?
    } else {
        path.to_owned()
    };
    AtomicFile::create(&resolved, mode, force)
}

impl InUse<'_> {
    fn check(&self, name: &str, output: &Metadata, identity: Identity, atomic: bool) -> Result {
        // A terminal, a socket or /dev/null can serve both ends without harm.
        if !output.is_file() && !os::is_disk(output) {
            return Ok(());
        }
        let is_input = self
            .input
            .is_some_and(|file| Identity::of(file).is(&identity));
        let why = if self
            .secret_file
            .is_some_and(|path| Identity::at(path).is(&identity))
        {
            "is the file that holds the secret"
        } else if !is_input || atomic && self.input_is_replaceable {
            return Ok(());
        } else if atomic {
            "is also the input. Only encryption, or authenticated decryption of the whole file, may replace it: \
             anything else could destroy the only copy"
        } else if output.is_file() && output.len() == 0 {
            "is also the input, and is empty: a shell's `>` empties a file before taes starts, where `-o FILE --force` is safe"
        } else {
            "is also the input, which would be overwritten as it is read"
        };
        Err(Error::usage(format_args!(
            "{name} {why}. Choose another output"
        )))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.file().write(bytes)?;
        self.written += length as u64;
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
