//! The output: what may be written where, and a file that is whole or absent.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::PathBuf;

use taes_file::atomic::{AtomicFile, HardLinked, disk, open_entry};
use taes_file::pipeline::Input;
use taes_terminal::{Error, Kind, Result, streams};

use crate::args::OutputArgs;
use crate::failure::Risk;
use crate::files::Screen;
use crate::files::{Original, name_of, named};
use crate::os::{self, Identity};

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

impl Content {
    fn is_private(self) -> bool {
        matches!(self, Content::Secret | Content::Random)
    }
}

/// The files that the work reads, and that the output could destroy.
#[derive(Default)]
pub struct InUse<'a> {
    pub input: Option<&'a Original>,
    /// Whether the input can be had back from the output, or is proven right before it is replaced.
    pub input_is_replaceable: bool,
    pub secret_files: &'a [PathBuf],
    pub allowed: &'a [Risk],
}

pub struct Destination {
    pub name: String,
    pub is_standard_output: bool,
    pub written: u64,
    pub replaced: Option<Replaced>,
    target: Target,
    /// Present if plaintext would reach a terminal unasked.
    screen: Option<Screen>,
}

/// The file that the output will take the place of.
pub struct Replaced {
    pub metadata: Metadata,
    pub is_input: bool,
    path: PathBuf,
}

enum Target {
    Direct(File),
    Atomic(Box<AtomicFile>),
}

impl Destination {
    pub fn open(args: &OutputArgs, content: Content, in_use: &InUse<'_>) -> Result<Destination> {
        let (path, name) = (
            named(args.path.as_deref()),
            name_of(args.path.as_deref(), "output"),
        );
        let failed = |error: io::Error| match error.kind() {
            ErrorKind::AlreadyExists => {
                Error::failed(format!("{name} exists; pass --force to replace it"))
                    .of_kind(Kind::Exists)
            }
            _ => Error::writing(&name, error),
        };
        let direct = |file: io::Result<File>| -> Result<_> {
            let file = file.map_err(failed)?;
            let found = file.metadata().map_err(failed)?;
            in_use.check(&name, &found, &Identity::of(&file), false)?;
            if matches!(content, Content::Ciphertext | Content::Random) && file.is_terminal() {
                return Err(Error::usage(
                    "binary output is not written to a terminal; pass -o FILE, or redirect it",
                ));
            }
            // `nohup` joins the two streams unasked, and a warning would then land in the data.
            let errors = streams::descriptor(2, true).map(|errors| Identity::of(&errors));
            taes_terminal::mute(
                found.is_file() && errors.is_ok_and(|errors| errors.is(&Identity::of(&file))),
            );
            os::widen_pipe(&file);
            Ok((Target::Direct(file), None))
        };
        let descriptor = path.and_then(os::descriptor_named);
        let (target, replaced) = match (path, descriptor) {
            (None, _) => direct(streams::output())?,
            (_, Some(number)) => direct(streams::descriptor(number, true))?,
            (Some(path), _) => match fs::metadata(path) {
                Ok(found) if found.is_dir() => {
                    return Err(Error::usage(format_args!(
                        "{name} is a folder; name a file in it"
                    )));
                }
                Ok(found) if !found.is_file() => direct(OpenOptions::new().write(true).open(path))?,
                Ok(found) => {
                    let is_input = in_use.check(&name, &found, &Identity::at(path), true)?;
                    if !args.force {
                        return Err(failed(ErrorKind::AlreadyExists.into()));
                    }
                    let old = Replaced {
                        path: fs::canonicalize(path).map_err(failed)?,
                        metadata: found,
                        is_input,
                    };
                    let file = old.start_successor(&name, content, in_use)?;
                    (Target::Atomic(file.into()), Some(old))
                }
                // Better now than after the work: a name that is too long, say, or that of a missing folder.
                Err(error) if error.kind() != ErrorKind::NotFound || name.ends_with('/') => {
                    return Err(failed(error));
                }
                Err(_) if !args.force && path.is_symlink() => {
                    return Err(failed(ErrorKind::AlreadyExists.into()));
                }
                Err(_) => {
                    let mode = if content.is_private() { 0o600 } else { 0o666 };
                    let file = AtomicFile::create(path, mode, args.force).map_err(failed)?;
                    (Target::Atomic(file.into()), None)
                }
            },
        };
        let is_insisted_on = path.is_none() && args.path.is_some();
        let is_shown = matches!(&target, Target::Direct(file) if file.is_terminal());
        Ok(Destination {
            screen: (content == Content::Secret && is_shown && !is_insisted_on)
                .then(Screen::default),
            is_standard_output: path.is_none() || descriptor == Some(1),
            name,
            written: 0,
            replaced,
            target,
        })
    }

    pub fn is_terminal(&self) -> bool {
        self.file().is_terminal()
    }

    pub fn file(&self) -> &File {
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
        if let Some(old) = &self.replaced {
            old.refuse_writer(&self.name)?;
        }
        let result = match self.target {
            Target::Atomic(atomic) => atomic.commit(),
            Target::Direct(file) => close(file),
        };
        result.map_err(|error| match error.downcast() {
            Ok(HardLinked) => hard_linked(&self.name),
            Err(error) => Error::writing(self.name, error),
        })
    }

    /// For a run whose input turned out to be empty. That is how a dump looks when the program that makes it has failed.
    pub fn refuse_emptying(&self, allowed: &[Risk]) -> Result {
        match &self.replaced {
            Some(old) if !old.is_empty() && !allowed.contains(&Risk::EmptyInput) => Err(refusal(
                &self.name,
                format_args!(
                    "the input is empty, so the program that was to supply it has probably failed. If it is meant to be empty, pass {}",
                    Risk::EmptyInput
                ),
            )),
            _ => Ok(()),
        }
    }
}

/// Closes an output that was written where it stands. As with `cat`, a file on a local disk is not waited for.
fn close(file: File) -> io::Result<()> {
    let found = file.metadata()?;
    if disk::is_device(&found) || found.is_file() && !disk::is_local(&file) {
        disk::flush(&file)?;
    }
    disk::close(file)
}

impl Replaced {
    /// Starts the file that is to take its place, unless that would lose or leak something.
    fn start_successor(
        &self,
        name: &str,
        content: Content,
        in_use: &InUse<'_>,
    ) -> Result<AtomicFile> {
        self.refuse_writer(name)?;
        let mut file = AtomicFile::create(&self.path, 0o600, true)
            .map_err(|error| Error::writing(name, error))?;
        match in_use.input {
            Some(input) if self.is_input => file.replace_only(input.metadata.clone()),
            // A pipe may come from this very file, as in `taes decrypt f | taes encrypt -o f --force`.
            Some(input) if !input.metadata.is_file() => file.replace_only(self.metadata.clone()),
            _ => {}
        }
        if self.is_input && !content.is_private() && !in_use.allowed.contains(&Risk::HardLinks) {
            file.forbid_other_names()
                .map_err(|HardLinked| hard_linked(name))?;
        }
        // A secret does not go to whoever happened to own the name.
        let inherits = self.is_input || !content.is_private();
        if inherits && !file.inherit(content.is_private()) {
            return Err(refusal(
                name,
                "the new file cannot be given its owner, group, permissions or attributes. Run this as its owner, or write to a new name and rename that",
            ));
        }
        Ok(file)
    }

    /// A program that has the file open would go on writing to the old one, which no name leads to. An empty file that
    /// is not the input is a place that the caller has reserved, as with `mkstemp`.
    fn refuse_writer(&self, name: &str) -> Result {
        let is_in_use = self.is_input || self.metadata.len() > 0;
        match is_in_use && open_entry(&self.path).is_ok_and(|file| os::has_writer(&file)) {
            true => Err(refusal(
                name,
                "it is open for writing in another program, whose further writes would be lost. Stop that program, or write to another name",
            )),
            false => Ok(()),
        }
    }

    /// Whether it has no bytes, or is a sealed file that holds none.
    fn is_empty(&self) -> bool {
        let plaintext = || {
            open_entry(&self.path)
                .and_then(Input::file)?
                .unverified_size()
        };
        self.metadata.len() == 0 || plaintext().is_ok_and(|size| size == 0)
    }
}

fn refusal(name: &str, why: impl std::fmt::Display) -> Error {
    Error::failed(format_args!("{name} is not replaced: {why}")).of_kind(Kind::Exists)
}

fn hard_linked(name: &str) -> Error {
    refusal(
        name,
        format_args!(
            "it has another hard link, which would keep its present contents. Remove that link, or pass {}",
            Risk::HardLinks
        ),
    )
}

impl InUse<'_> {
    /// Refuses an output that would destroy one of the files. Returns whether it is the input, and may replace it.
    fn check(
        &self,
        name: &str,
        output: &Metadata,
        identity: &Identity,
        atomic: bool,
    ) -> Result<bool> {
        // A terminal, a socket or /dev/null can serve both ends without harm.
        if !output.is_file() && !disk::is_device(output) {
            return Ok(false);
        }
        let is_secret = |path: &PathBuf| Identity::at(path).is(identity);
        let why = match self.input.filter(|input| input.is(identity)) {
            _ if self.secret_files.iter().any(is_secret) => "is the file that holds the secret",
            None => return Ok(false),
            Some(_) if !atomic && output.is_file() && output.len() == 0 => {
                "is also the input, and is empty: a shell's `>` empties a file before taes starts, where `-o FILE --force` is safe"
            }
            Some(_) if !atomic => "is also the input, which would be overwritten as it is read",
            Some(_) if !self.input_is_replaceable => {
                "is also the input. Only encryption, or authenticated decryption of the whole file, may replace it: \
                 anything else could destroy the only copy"
            }
            Some(input) if !input.is_read_from_start => {
                "is also the input, whose start another program has read: that part would be lost"
            }
            Some(_) => return Ok(true),
        };
        Err(Error::usage(format_args!(
            "{name} {why}. Choose another output"
        )))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(screen) = &mut self.screen {
            screen.admit(bytes)?;
        }
        streams::write_all(self.file(), bytes)?;
        self.written += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
