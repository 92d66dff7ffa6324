//! Whether an output that exists already is the one that a run would write.

use std::fs::{self, Metadata};
use std::path::Path;

use taes::Direction;
use taes_file::atomic::open_entry;
use taes_file::pipeline::{Input, Pipeline};
use taes_terminal::Kind;

use super::job::Mirror;
use super::names;
use super::walk::Task;
use crate::failure::Failure;
use crate::formats::sealed::Sealed;
use crate::os::Identity;
use crate::tree;

/// A damaged header looks like another secret, so several outputs are asked. Each may cost a password hash.
const SAMPLES: usize = 8;

/// How far a target is searched for outputs whose sources are gone. It could be a whole home folder.
const SEARCHED: usize = 100_000;

fn open(path: &Path) -> Result<Input, Failure> {
    open_entry(path)
        .and_then(Input::file)
        .map_err(Failure::Read)
}

/// Whether the `existing` output stands for `source`, and if it is a ciphertext, whether it is for the same readers.
pub(super) fn matches(
    mirror: &Mirror<'_>,
    task: &Task<'_>,
    source: &Metadata,
    existing: &Metadata,
    pipeline: &mut Pipeline,
) -> Result<bool, Failure> {
    let same = match mirror.sealed {
        // It cannot read its own files. Their size and time are weak evidence, so `force` does not go by them.
        Some(sealed) if sealed.is_blind => {
            !mirror.overwrite.force
                && existing.modified().ok() == source.modified().ok()
                && open(&task.target)?
                    .unverified_size()
                    .is_ok_and(|size| size == source.len())
        }
        _ => has_same_contents(mirror, task, pipeline)?,
    };
    let (true, Direction::Encrypt, Some(sealed)) = (same, mirror.direction, mirror.sealed) else {
        return Ok(same);
    };
    let differs = |why: &str| Err(Failure::Invalid(why.into()));
    if sealed.resume_from(open(&task.target)?) == Some(false) {
        return differs("it is not sealed for the same secrets; `taes rekey` changes those");
    } else if !open(&task.target)?
        .is_armored()
        .is_ok_and(|armored| armored == sealed.armor)
    {
        return differs("it differs in having --armor or not");
    }
    Ok(!(sealed.has_anonymous_readers() && mirror.overwrite.force))
}

/// Decrypts whichever of the task's two files is the ciphertext, and compares all of it with the other. Fails if the
/// ciphertext cannot be decrypted.
fn has_same_contents(
    mirror: &Mirror<'_>,
    task: &Task<'_>,
    pipeline: &mut Pipeline,
) -> Result<bool, Failure> {
    let (plaintext, ciphertext) = match mirror.direction {
        Direction::Encrypt => (&task.source, &task.target),
        Direction::Decrypt => (&task.target, &task.source),
    };
    tree::has_contents(plaintext, |comparison| {
        mirror
            .format
            .run(Direction::Decrypt, open(ciphertext)?, comparison, pipeline)
    })
}

/// Whether `--update` may replace an output that differs: the ciphertext of the two must be for this very secret.
pub(super) fn may_update(mirror: &Mirror<'_>, task: &Task<'_>) -> bool {
    let fits = || mirror.sealed?.resume_from(open(&task.target).ok()?);
    // A plaintext is replaced only once its source has been authenticated.
    mirror.update && (mirror.direction == Direction::Decrypt || fits() == Some(true))
}

/// Why an existing output stays as it is, and what to do about it.
pub(super) fn explain_mismatch(
    mirror: &Mirror<'_>,
    task: &Task<'_>,
    failure: Option<Failure>,
) -> Failure {
    let target = task.target.display();
    Failure::Explained(
        Kind::Exists,
        match (failure, mirror.direction) {
            // The fault is the source's, and replacing the output would not mend it.
            (Some(failure), Direction::Decrypt) => return failure,
            _ if !mirror.is_authenticated => format!(
                "{target} exists and does not match it. The password or a setting may be wrong, which this format cannot \
             tell: write to a fresh folder and check that"
            ),
            (Some(Failure::Invalid(why)), _) => {
                format!("{target} exists, but {why}. --force replaces it")
            }
            (Some(failure), _) => {
                format!("{target} exists and does not open ({failure}). --force replaces it")
            }
            (None, _) => format!(
                "{target} exists and does not match it: one has changed. Pass --update to replace it, or --force whatever its secret"
            ),
        },
    )
}

/// Whether an earlier encryption of this tree used this secret, if any of its outputs can tell.
pub(super) fn earlier_secret_fits(mirror: &Mirror<'_>, sealed: &Sealed) -> Option<bool> {
    let is = |path: &Path, kind: fn(&Metadata) -> bool| {
        fs::symlink_metadata(path).as_ref().is_ok_and(kind)
    };
    let fits = |output: &Path| sealed.resume_from(open(output).ok()?);
    if !fs::read_dir(mirror.target).is_ok_and(|mut entries| entries.next().is_some()) {
        return None;
    }
    let of_sources = tree::entries(mirror.source)
        .filter_entry(|entry| {
            !entry.file_type().is_dir() || is(&mirror.mirrored(entry.path()), Metadata::is_dir)
        })
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .filter_map(|entry| {
            let name = names::counterpart(entry.path(), Direction::Encrypt, mirror.suffix).ok()?;
            Some(mirror.mirrored(entry.path()).with_file_name(name))
        })
        .filter(|output| is(output, Metadata::is_file));
    // The sources of all the earlier outputs may have been renamed or removed since.
    let of_any = || {
        let source = Identity::at(mirror.source);
        let outputs = tree::entries(mirror.target)
            .filter_entry(|entry| {
                !entry.file_type().is_dir() || !source.is(&Identity::at(entry.path()))
            })
            .take(SEARCHED)
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .filter(|entry| {
                entry
                    .file_name()
                    .as_encoded_bytes()
                    .ends_with(mirror.suffix.as_bytes())
            });
        any_fits(outputs.filter_map(|entry| fits(entry.path())))
    };
    any_fits(of_sources.filter_map(|output| fits(&output))).or_else(of_any)
}

/// Whether one of the first few verdicts is good, if there are any.
fn any_fits(verdicts: impl Iterator<Item = bool>) -> Option<bool> {
    let mut verdicts = verdicts.take(SAMPLES).peekable();
    verdicts.peek()?;
    Some(verdicts.any(|fits| fits))
}
