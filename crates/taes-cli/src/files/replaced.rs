//! A file that an output is to replace, and the cases in which it must not.

use std::ffi::OsString;

use taes_file::atomic::{AtomicFile, HardLinked};
use taes_file::folder::{Folder, Stat};
use taes_file::pipeline::Input;
use taes_terminal::{Error, Kind, Result};

use super::in_use::InUse;
use crate::failure::Risk;
use crate::os;

/// The file that the output will take the place of.
pub struct Replaced {
    pub stat: Stat,
    pub is_input: bool,
    pub folder: Folder,
    pub name: OsString,
}

impl Replaced {
    /// Starts the file that is to take its place, unless that would lose or leak something.
    pub fn start_successor(
        &self,
        name: &str,
        is_private: bool,
        in_use: &InUse<'_>,
    ) -> Result<AtomicFile> {
        self.refuse_writer(name)?;
        let mut file = AtomicFile::create_in(&self.folder, &self.name, 0o600, true)
            .map_err(|error| Error::writing(name, error))?;
        match in_use.input {
            Some(input) if self.is_input => file.replace_only(input.stat),
            // A pipe may come from this very file, as in `taes decrypt f | taes encrypt -o f --force`.
            Some(input) if !input.stat.is_file() => file.replace_only(self.stat),
            _ => {}
        }
        if self.is_input && !is_private && !in_use.allowed.contains(&Risk::HardLinks) {
            file.forbid_other_names()
                .map_err(|HardLinked| hard_linked(name))?;
        }
        let has_inherited = match in_use.input {
            Some(input) if self.is_input => file.inherit_from(&input.file, is_private),
            // A secret does not go to whoever happened to own the name.
            _ => is_private || file.inherit(),
        };
        if !has_inherited {
            return Err(refusal(
                name,
                "the new file cannot be given its owner, group, permissions or attributes. Run this as its owner, or write to a new name and rename that",
            ));
        }
        Ok(file)
    }

    /// A program that has the file open would go on writing to the old one, which no name leads to. An empty file that
    /// is not the input is a place that the caller has reserved, as with `mkstemp`.
    pub fn refuse_writer(&self, name: &str) -> Result {
        let is_in_use = self.is_input || self.stat.size > 0;
        match is_in_use && os::has_writer(&self.folder, &self.name) {
            true => Err(refusal(
                name,
                "it is open for writing in another program, whose further writes would be lost. Stop that program, or write to another name",
            )),
            false => Ok(()),
        }
    }

    /// Whether it has no bytes, or is a sealed file that holds none.
    pub fn is_empty(&self) -> bool {
        let plaintext = || {
            self.folder
                .file(&self.name)
                .and_then(Input::file)?
                .unverified_size()
        };
        self.stat.size == 0 || plaintext().is_ok_and(|size| size == 0)
    }
}

pub fn refusal(name: &str, why: impl std::fmt::Display) -> Error {
    Error::failed(format_args!("{name} is not replaced: {why}")).of_kind(Kind::Exists)
}

pub fn hard_linked(name: &str) -> Error {
    refusal(
        name,
        format_args!(
            "it has another hard link, which would keep its present contents. Remove that link, or pass {}",
            Risk::HardLinks
        ),
    )
}
