//! `taes encrypt` and `taes decrypt` on a folder: a mirrored one, or a vault.

use taes::Direction;
use taes_terminal::{Error, Result};

use super::{format, vault};
use crate::failure::Risk;
use crate::job::{self, Folders};
use crate::mirror::Mirror;
use crate::tree::{self, Disk, DryRun, Filter, Outcome, Overwrite, Writer, contains};
use crate::ui::Tally;
use crate::vault::{Backup, Restore};

pub fn mirror(job: &job::Mirror) -> Result {
    let Folders {
        source,
        target,
        secrets,
        common,
        ..
    } = &job.folders;
    let filter = &check_source(&job.folders, job.direction)?;
    let request = format::request(common, job.direction, Some(source), Some(target));
    let (keyed, doubt) = format::with_secret(&job.format, None, secrets, &request, common)?;
    let tally = Tally::in_bytes(common.report, || tree::total_size(source, filter))
        .previewing(job.folders.dry_run);
    let mirror = Mirror {
        source,
        target,
        direction: job.direction,
        format: keyed.format(),
        sealed: keyed.sealed(),
        is_authenticated: job.format.is_authenticated(),
        suffix: if job.format.is_sealed() {
            ".taes"
        } else {
            ".enc"
        },
        overwrite: Overwrite::new(job.force, &secrets.files()),
        update: job.update,
        trusts_keys: common.allows(Risk::UnprovenKeys),
        deletion: job.folders.deletion,
        filter,
        threads: common.threads,
        writer: &*writer(&job.folders),
        observer: &tally,
    };
    mirror
        .run()
        .map_err(|failure| failure.between(source.display(), target.display()))?;
    let done = match job.direction {
        Direction::Encrypt => "encrypted",
        Direction::Decrypt => "decrypted",
    };
    doubt.on(tally.conclude(done, &[]))
}

pub fn back_up(job: &job::Backup) -> Result {
    let Folders {
        source,
        target,
        deletion,
        dry_run,
        common,
        ..
    } = &job.folders;
    let filter = &check_source(&job.folders, Direction::Encrypt)?;
    let mut vault = vault::open_or_create(&job.folders)?;
    let tally = Tally::in_stages(common.report).previewing(*dry_run);
    let backup = Backup {
        source,
        root: target,
        filter,
        deletion: *deletion,
        repair: job.repair,
        threads: common.threads,
        observer: &tally,
    };
    let kept = match &mut vault {
        Some(vault) if !dry_run => backup.run(vault)?,
        vault => backup.preview(vault.as_mut())?,
    };
    tally.conclude(
        "stored",
        &[
            (
                "mended",
                tally.count(Outcome::Mended),
                "of the vault's own files found damaged",
            ),
            (
                "kept",
                kept.gone,
                "kept though gone from the source (--delete drops them)",
            ),
            (
                "kept_excluded",
                kept.excluded,
                "kept though excluded (--delete-excluded drops them)",
            ),
        ],
    )
}

pub fn restore(job: &job::Restore) -> Result {
    let Folders {
        source,
        target,
        secrets,
        common,
        ..
    } = &job.folders;
    let filter = &Filter::new(&job.folders.patterns, source)?;
    let vault = &vault::open_to_read(source, secrets, common, "Restoring")?;
    vault::warn_of_flaws(vault, common);
    let tally = Tally::in_stages(common.report).previewing(job.folders.dry_run);
    let restore = Restore {
        vault,
        target,
        overwrite: Overwrite::new(job.may_replace, &secrets.files()),
        threads: common.threads,
        writer: &*writer(&job.folders),
        observer: &tally,
    };
    restore.run(&job.only, filter)?;
    tally.conclude("restored", &[])
}

fn writer(folders: &Folders) -> Box<dyn Writer> {
    match folders.dry_run {
        true => Box::new(DryRun::default()),
        false => Box::new(Disk),
    }
}

/// Refuses a source that looks like a missing disk. Returns the filter for it.
fn check_source(folders: &Folders, direction: Direction) -> Result<Filter> {
    let Folders {
        source,
        secrets,
        common,
        ..
    } = folders;
    let filter = Filter::new(&folders.patterns, source)?;
    if tree::is_empty(source, &filter) {
        let but = if filter.is_empty() {
            ""
        } else {
            " but for what is excluded"
        };
        let empty = format!(
            "{} is empty{but}, as when its disk is not mounted",
            source.display()
        );
        if folders.deletion.deletes() {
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
    if direction == Direction::Encrypt
        && secrets
            .private_files()
            .iter()
            .any(|file| contains(source, file))
    {
        common.report.warn("the file that holds the secret is inside this folder; keep a copy outside it, or nothing can be decrypted");
    }
    Ok(filter)
}
