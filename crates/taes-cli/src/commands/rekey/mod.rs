//! `taes rekey`: the same plaintext under new secrets, without its ever being on a disk.

mod file;
mod folder;

use std::path::Path;

use serde_json::json;
use taes::Direction::{Decrypt, Encrypt};
use taes_file::pipeline::Pipeline;
use taes_file::sealed::{Cost, Secret};
use taes_terminal::{Error, Progress, Result};

use self::file::Files;
use super::format::{self, Keyed};
use super::vault;
use crate::diagnose;
use crate::failure::Failure;
use crate::files::{InUse, Place, name_of};
use crate::formats::sealed::{Protection, Sealed};
use crate::job::{Rekey, ToRekey};
use crate::secrets::{Doubt, Request};
use crate::tree;

pub fn run(job: &Rekey) -> Result {
    let secret_files = &[job.old.files(), job.new.files()].concat();
    let in_use = InUse {
        input: None,
        input_is_replaceable: job.old_format.is_sealed(),
        secret_files,
        allowed: &job.common.allowed,
    };
    match &job.subject {
        ToRekey::File { input, output } => one_file(job, input.as_deref(), output, in_use),
        ToRekey::Vault { root, full } => {
            let new = NewSecrets::start(job, Some(root))?;
            vault::rekey(job, root, *full, |old| new.finish(old))
        }
        ToRekey::Folder(root) => {
            let top = &tree::open_folder(root)?;
            let _lock = tree::lock(root, true)?;
            let new = NewSecrets::start(job, Some(root))?;
            let (old, doubt) = old_format(job, Some(root))?;
            let new = new.finish(folder::protection(top))?;
            doubt.on(folder::run(top, &old, &new, in_use, &job.common))
        }
    }
}

fn old_format(job: &Rekey, input: Option<&Path>) -> Result<(Keyed, Doubt)> {
    let request = format::request(&job.common, Decrypt, input, None);
    format::with_secret(&job.old_format, None, &job.old, &request, &job.common)
}

fn one_file(job: &Rekey, input: Option<&Path>, output: &Place, in_use: InUse<'_>) -> Result {
    let new = NewSecrets::start(job, input)?;
    let report = job.common.report;
    let mut files = Files::open(input, output, in_use, job.armor)?;
    if job.old_format.is_sealed() {
        files.armored =
            diagnose::expect_sealed(&mut files.source, &job.old, files.output.is_in_place())?;
    }
    let (old, doubt) = old_format(job, input)?;
    let mut protection = Protection::default();
    if let Some(old) = old.sealed().filter(|_| !job.old.is_bare) {
        // A wrong secret shows now, before a new one has been typed twice.
        let input = &mut files.source.input;
        let slots = input
            .slots()
            .and_then(|slots| old.secret.open(&mut input.peeking()).map(|_| slots));
        let failed = |error| Failure::reading(error).about(&files.source.name);
        protection = Protection::of(&doubt.on(slots.map_err(failed))?);
    }
    let new = new.finish(protection)?;

    let name = files.output.name.clone();
    let data_on_stdout = files.output.is_standard_output;
    let progress = Progress::bytes(files.source.input.remaining(), report.quiet);
    let pipeline = &mut Pipeline::new(job.common.threads);
    doubt.on(files.reseal(old.format(), &new, progress.clone(), pipeline))?;
    let (input_bytes, seconds) = progress.finish();
    if !job.old_format.is_authenticated() {
        report.warn(format_args!(
            "the old format cannot prove that its password and settings were right; look at what {name} holds before you \
             remove the old file"
        ));
    }
    report.print(
        json!({ "input_bytes": input_bytes, "seconds": seconds }),
        data_on_stdout,
    )
}

/// The new keys, which are read first so that a mistake shows early. The new passwords come last, once the old secret
/// has proved right.
struct NewSecrets<'a> {
    job: &'a Rekey,
    name: String,
    request: Request,
    keys: Vec<Secret>,
}

impl<'a> NewSecrets<'a> {
    fn start(job: &'a Rekey, input: Option<&Path>) -> Result<NewSecrets<'a>> {
        let name = name_of(input, "input");
        let request = job
            .common
            .request(Encrypt, format!("Sealing {name} under a new secret"));
        Ok(NewSecrets {
            job,
            name,
            keys: job.new.read_keys(&request)?,
            request,
        })
    }

    /// Reads the new passwords. Refuses secrets that would have fewer readers than the `old` ones.
    fn finish(self, old: Protection) -> Result<Sealed> {
        let NewSecrets {
            job,
            name,
            request,
            keys,
        } = self;
        let too_few = || {
            Err(Error::usage(format_args!(
                "{name} has {} entries for keys, passwords or public keys, and fewer different ones would replace them all. \
                 Name each that is to stay, with --new-key-file, --ask-password, -r or -R; or pass --drop-readers",
                old.readers
            )))
        };
        // What is sure already is said before a password is typed.
        let given = keys.iter().map(Secret::readers).sum::<usize>() + job.new.passwords.len();
        if !job.may_drop_readers && old.stanzas.is_none() && given < old.readers {
            return too_few();
        }
        let (secret, _) =
            job.new
                .add_passwords(keys, old.cost.unwrap_or(Cost::DEFAULT), &request)?;
        if !job.may_drop_readers
            && !old
                .is_kept_by(&secret)
                .map_err(|failure| failure.about(&name))?
        {
            return too_few();
        }
        Ok(Sealed::new(secret, job.armor, job.new.is_blind()))
    }
}
