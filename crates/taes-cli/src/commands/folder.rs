//! `taes encrypt` and `taes decrypt` on a mirrored folder, and what those on a vault share with them.

use std::path::PathBuf;

use taes::Direction;
use taes_terminal::{Error, Result};
use taes_tree::{
    Deletion, Disk, DryRun, Filter, Folder, Owners, Policy, Stat, Target, Writer, total_size,
};

use super::format;
use crate::failure::Risk;
use crate::files::stat_of;
use crate::job::{self, Folders};
use crate::mirror::Mirror;
use crate::secrets::Sources;
use crate::tree::{self, path_within};
use crate::ui::Tally;

pub fn mirror(job: &job::Mirror) -> Result {
    let Folders {
        target,
        secrets,
        common,
        dry_run,
        ..
    } = &job.folders;
    let (source, filter) = &open_source(&job.folders)?;
    let encrypts = job.direction == Direction::Encrypt;
    if encrypts {
        warn_of_secret(&job.folders);
    }
    let request = format::request(common, job.direction, Some(source.path()), Some(target));
    let (keyed, doubt) = format::with_secret(&job.format, None, secrets, &request, common)?;
    let tally = Tally::in_bytes(common.report, || total_size(source, filter)).previewing(*dry_run);
    // The owner of a mirror must be able to update what root has added to it.
    let owners = match Stat::at(target) {
        Ok(top) if encrypts && top.user != 0 => Owners::Only(top.user),
        _ => Owners::Nobody,
    };
    let policy = Policy {
        replace: job.folders.replace,
        protected: secret_files(secrets),
        owners,
        is_ciphertext: encrypts,
    };
    let on_refusal = |error: &_| tally.attributes_refused(target, error);
    let mirror = Mirror {
        source,
        filter,
        deletion: job.folders.deletion,
        allows_emptying: common.allows(Risk::EmptyInput),
        root: target,
        target: Target::new(policy, writer(&job.folders), &on_refusal),
        direction: job.direction,
        format: keyed.format(),
        sealed: keyed.sealed(),
        is_authenticated: job.format.is_authenticated(),
        suffix: if job.format.is_sealed() {
            ".taes"
        } else {
            ".enc"
        },
        trusts_keys: common.allows(Risk::UnprovenKeys),
        threads: common.threads,
        observer: &tally,
    };
    mirror.run()?;
    let (summary, totals) = tally.sum_up(if encrypts { "encrypted" } else { "decrypted" }, &[]);
    doubt.on(tally.finish(summary, totals))
}

pub fn writer(folders: &Folders) -> &'static dyn Writer {
    if folders.dry_run { &DryRun } else { &Disk }
}

/// The files that the secrets come from, which no output may replace.
pub fn secret_files(secrets: &Sources) -> Vec<Stat> {
    let files = secrets.files();
    files.iter().filter_map(|file| stat_of(file).ok()).collect()
}

/// Opens the source, and reads its patterns. Refuses one that holds the output, or looks like a missing disk.
pub fn open_source(folders: &Folders) -> Result<(Folder, Filter)> {
    let Folders {
        source,
        target,
        common,
        deletion,
        ..
    } = folders;
    let top = tree::open_folder(source)?;
    let filter = folders.patterns.filter(source)?;
    if path_within(source, target).is_some_and(|output| !filter.excludes_all_of(&output)) {
        let why =
            "the output is inside the input; choose one outside it, or leave it out with --exclude";
        return Err(Error::usage(format_args!(
            "{} is a folder: {why}",
            source.display()
        )));
    }
    if filter.leaves_nothing(&top, "".as_ref()) {
        let but = if filter.is_empty() {
            ""
        } else {
            " but for what is excluded"
        };
        let empty = format!(
            "{} is empty{but}, as when its disk is not mounted",
            source.display()
        );
        if *deletion != Deletion::Never {
            let remedy = "Mount it, or remove the backup yourself";
            return Err(Error::failed(format_args!(
                "{empty}, so --delete would remove the whole backup. {remedy}"
            )));
        } else if !common.allows(Risk::EmptyInput) {
            return Err(Error::failed(format_args!(
                "{empty}. Mount it, or if it is meant to be empty, pass {}",
                Risk::EmptyInput
            )));
        }
    }
    Ok((top, filter))
}

/// Whether the source holds a file that a secret comes from.
pub fn holds_secret(folders: &Folders) -> bool {
    let is_inside = |file: &PathBuf| path_within(&folders.source, file).is_some();
    folders.secrets.private_files().iter().any(is_inside)
}

pub fn warn_of_secret(folders: &Folders) {
    if holds_secret(folders) {
        folders.common.report.warn("the file that holds the secret is inside this folder; keep a copy outside it, or nothing can be decrypted");
    }
}
