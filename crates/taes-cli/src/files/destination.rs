//! The output: what may be written where, and a file that is whole or absent.

use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use taes_file::atomic::{AtomicFile, HardLinked, SWEPT, disk, sweep};
use taes_file::folder::{Folder, Stat};
use taes_terminal::{Error, Kind, Result, streams};

use super::in_use::InUse;
use super::replaced::{Replaced, hard_linked, refusal};
use super::screen::Screen;
use super::source::{Source, name_of, named};
use crate::failure::{Failure, Risk};
use crate::os;

/// Where a result is to go.
#[derive(Default)]
pub struct Place {
    /// None, or `-`, is standard output.
    pub path: Option<PathBuf>,
    pub may_replace: bool,
}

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
    pub fn ciphertext(is_text: bool) -> Content {
        if is_text {
            Content::Text
        } else {
            Content::Ciphertext
        }
    }

    fn is_private(self) -> bool {
        matches!(self, Content::Secret | Content::Random)
    }
}

pub struct Destination {
    pub name: String,
    pub is_standard_output: bool,
    pub written: u64,
    replaced: Option<Replaced>,
    target: Target,
    /// Present if plaintext would reach a terminal unasked.
    screen: Option<Screen>,
}

enum Target {
    Direct(File),
    Atomic(Box<AtomicFile>),
}

/// Whether a path leads to a device only because Windows reserves such names as `aux` and `nul.key`.
fn looks_like_a_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| {
        let is_meant = ["NUL", "CON", "CONOUT$"]
            .iter()
            .any(|device| name.eq_ignore_ascii_case(device));
        !is_meant && taes_tree::possible_name(name.as_encoded_bytes()).is_none()
    })
}

fn cannot_open(name: &str, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::AlreadyExists => {
            Error::failed(format!("{name} exists; pass --force to replace it"))
                .of_kind(Kind::Exists)
        }
        _ => Error::writing(name, error),
    }
}

/// Nothing tells whether a single file is of one state with a database or a journal beside it.
fn refuse_neighbour(path: &Path, name: &str) -> Result {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let (folder, entry) = Folder::containing(&path);
    taes_tree::ensure_no_neighbour(&folder, entry).map_err(|error| {
        let remedy = "If the two do belong together, write to another name and rename that";
        Failure::from(error).about(name).with_remark(remedy)
    })
}

impl Target {
    /// A stream or a device, which is written where it stands.
    fn direct(
        file: io::Result<File>,
        name: &str,
        content: Content,
        in_use: &InUse<'_>,
    ) -> Result<Target> {
        let failed = |error| cannot_open(name, error);
        let file = file.map_err(failed)?;
        let found = Stat::of(&file).map_err(failed)?;
        in_use.check(name, &found, false)?;
        if matches!(content, Content::Ciphertext | Content::Random) && file.is_terminal() {
            return Err(Error::usage(
                "binary output is not written to a terminal; pass -o FILE, or redirect it",
            ));
        }
        // `nohup` joins the two streams unasked, and a warning would then land in the data.
        let errors = streams::descriptor(2, true).and_then(|errors| Stat::of(&errors));
        taes_terminal::mute(
            found.is_file() && errors.is_ok_and(|errors| errors.is_same_file(&found)),
        );
        os::widen_pipe(&file);
        Ok(Target::Direct(file))
    }
}

impl Destination {
    pub fn open(place: &Place, content: Content, in_use: &InUse<'_>) -> Result<Destination> {
        let path = named(place.path.as_deref());
        let name = name_of(place.path.as_deref(), "output");
        let failed = |error| cannot_open(&name, error);
        let direct =
            |file| Target::direct(file, &name, content, in_use).map(|target| (target, None));
        let descriptor = path.and_then(os::descriptor_named);
        if let (Some(path), None, Content::Secret) = (path, descriptor, content) {
            refuse_neighbour(path, &name)?;
        }
        let (target, replaced) = match (path, descriptor) {
            (None, _) => direct(streams::output())?,
            (_, Some(number)) => direct(streams::descriptor(number, true))?,
            (Some(path), _) => match Stat::at(path) {
                Ok(found) if found.is_folder() => {
                    return Err(Error::usage(format_args!(
                        "{name} is a folder; name a file in it"
                    )));
                }
                Ok(found) if !found.is_file() && looks_like_a_file(path) => {
                    return Err(Error::usage(format_args!(
                        "Windows takes {name} for a device, which would not keep the result; choose another name"
                    )));
                }
                Ok(found) if !found.is_file() => direct(OpenOptions::new().write(true).open(path))?,
                Ok(found) => {
                    let is_input = in_use.check(&name, &found, true)?;
                    if !place.may_replace {
                        return Err(failed(ErrorKind::AlreadyExists.into()));
                    }
                    let path = fs::canonicalize(path).map_err(failed)?;
                    let (folder, entry) = Folder::containing(&path);
                    sweep(&folder, SWEPT);
                    let old = Replaced {
                        folder,
                        name: entry.into(),
                        stat: found,
                        is_input,
                    };
                    let file = old.start_successor(&name, content.is_private(), in_use)?;
                    (Target::Atomic(file.into()), Some(old))
                }
                // Better now than after the work: a name that is too long, say, or that of a missing folder.
                Err(error)
                    if error.kind() != ErrorKind::NotFound
                        || name.ends_with(std::path::is_separator) =>
                {
                    return Err(failed(error));
                }
                Err(_) if !place.may_replace && path.is_symlink() => {
                    return Err(failed(ErrorKind::AlreadyExists.into()));
                }
                Err(_) => {
                    let mode = if content.is_private() { 0o600 } else { 0o666 };
                    let file = AtomicFile::create(path, mode, place.may_replace).map_err(failed)?;
                    (Target::Atomic(file.into()), None)
                }
            },
        };
        let is_insisted_on = path.is_none() && place.path.is_some();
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

    /// The ciphertext that is to replace `source`, which is this `entry` of a swept `folder`.
    pub fn in_place_of(
        source: &Source,
        folder: &Folder,
        entry: &OsStr,
        in_use: InUse<'_>,
    ) -> Result<Destination> {
        let Source { name, original, .. } = source;
        let in_use = &InUse {
            input: Some(original),
            ..in_use
        };
        let is_input = in_use.check(name, &original.stat, true)?;
        let old = Replaced {
            stat: original.stat,
            is_input,
            folder: folder.clone(),
            name: entry.into(),
        };
        let target = Target::Atomic(old.start_successor(name, false, in_use)?.into());
        Ok(Destination {
            name: name.clone(),
            is_standard_output: false,
            written: 0,
            replaced: Some(old),
            target,
            screen: None,
        })
    }

    /// Whether it will take the place of the input.
    pub fn is_in_place(&self) -> bool {
        self.replaced.as_ref().is_some_and(|old| old.is_input)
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

    /// Refuses to replace data when the plaintext has turned out to be empty. That is how a dump looks when the program
    /// that makes it has failed.
    pub fn refuse_emptying(&self, allowed: &[Risk]) -> Result {
        let would_lose_data = |old: &Replaced| !old.is_input && !old.is_empty();
        if self.replaced.as_ref().is_some_and(would_lose_data)
            && !allowed.contains(&Risk::EmptyInput)
        {
            let why = format!(
                "the input holds no data, so the program that was to supply it has probably failed. If it is meant to be empty, pass {}",
                Risk::EmptyInput
            );
            return Err(refusal(&self.name, why));
        }
        Ok(())
    }
}

/// Closes an output that was written where it stands. As with `cat`, a file on a local disk is not waited for.
fn close(file: File) -> io::Result<()> {
    let found = Stat::of(&file)?;
    if found.is_block_device || found.is_file() && !disk::is_local(&file) {
        disk::flush(&file)?;
    }
    disk::close(file)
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
