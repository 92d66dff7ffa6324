//! What becomes of an output that exists already.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::ErrorKind;

use taes::Direction;
use taes_file::pipeline::{Input, Output, Pipeline};
use taes_terminal::Kind;
use taes_tree::{Attributes, EntryKind, Error, Existing, Obstacle, Outcome, Stat, open_file};

use super::contents::{has_contents, reread};
use super::job::Mirror;
use super::walk::Task;
use crate::failure::{Failure, GIVE_BACK};

/// A file of the source, and what has the name of its output.
pub(super) struct Pair<'a> {
    pub mirror: &'a Mirror<'a>,
    pub task: &'a Task<'a>,
    pub source: &'a File,
    pub stat: &'a Stat,
    pub existing: &'a Existing,
}

/// Fails if a task would leave a database beside a journal that is not of its state.
pub(super) fn ensure_fits_neighbours(
    mirror: &Mirror<'_>,
    task: &Task<'_>,
    pipeline: &mut Pipeline,
) -> Result<(), Error> {
    let (target, folder) = (&mirror.target, &task.source.folder);
    target.ensure_fits_neighbours(&task.folder.output, &task.name, |name, file, _| {
        let suffixed = OsString::from_iter([name, OsStr::new(mirror.suffix)]);
        let Ok((source, _)) = open_file(folder, &suffixed).or_else(|_| open_file(folder, name))
        else {
            return false;
        };
        let decrypt = |comparison: Output<'_>| {
            mirror
                .format
                .run(Direction::Decrypt, reread(&source)?, comparison, pipeline)
        };
        has_contents(reread(file).ok(), decrypt).unwrap_or(false)
    })
}

impl Pair<'_> {
    /// The outcome if the existing output stays, or `None` if it is to be replaced. Fails if it is neither up to date
    /// nor replaceable.
    pub fn settle(
        &self,
        original: &Attributes,
        pipeline: &mut Pipeline,
    ) -> Result<Option<Outcome>, Failure> {
        let Pair {
            mirror,
            task,
            existing,
            ..
        } = *self;
        let (target, parent) = (&mirror.target, &task.folder.output);
        let is_link = existing.stat.kind == EntryKind::Link;
        let matches = if is_link {
            Ok(false)
        } else {
            self.matches(pipeline)
        };
        if matches!(matches, Ok(true)) {
            ensure_fits_neighbours(mirror, task, pipeline)?;
        }
        if matches!(matches, Ok(true)) && target.keep(parent, existing, original)? {
            return Ok(Some(Outcome::UpToDate));
        }
        target.spare_protected(&parent.folder, &task.name, &existing.stat)?;
        let fits = || mirror.sealed?.resume_from(self.output().ok()?);
        match (matches, mirror.direction) {
            _ if mirror.is_forced() => Ok(None),
            (Ok(true), _) => Ok(None),
            _ if is_link => Err(Error::InTheWay(task.output_path(), Obstacle::Link).into()),
            // The fault is the source's, and replacing the output would not mend it.
            (Err(failure), Direction::Decrypt) => Err(failure),
            (Ok(false), Direction::Decrypt) if mirror.updates() => {
                let is_older = target.replaces(parent, &task.name, existing, original)?;
                Ok((!is_older).then_some(Outcome::Newer))
            }
            // A ciphertext is replaced only if it is for this very secret.
            (_, Direction::Encrypt) if mirror.updates() && fits() == Some(true) => Ok(None),
            (matches, _) => Err(self.explain_mismatch(matches.err())),
        }
    }

    fn output(&self) -> Result<Input, Failure> {
        let unreadable = || Failure::Read(ErrorKind::PermissionDenied.into());
        reread(self.existing.file.as_ref().ok_or_else(unreadable)?)
    }

    /// Whether the output stands for the source, and if it is a ciphertext, whether it is for the same readers. Fails
    /// if the ciphertext of the two cannot be decrypted.
    fn matches(&self, pipeline: &mut Pipeline) -> Result<bool, Failure> {
        let Pair {
            mirror,
            source,
            stat,
            existing,
            ..
        } = *self;
        let mut decrypts_to = |ciphertext: Input, plaintext| {
            has_contents(plaintext, |comparison| {
                mirror
                    .format
                    .run(Direction::Decrypt, ciphertext, comparison, pipeline)
            })
        };
        let same = match mirror.sealed {
            _ if !mirror.encrypts() => return decrypts_to(reread(source)?, self.output().ok()),
            // It cannot read its own files. Their size and time are weak evidence, so a forced run does not go by them.
            Some(sealed) if sealed.is_blind => {
                !mirror.is_forced()
                    && existing.stat.modified == stat.modified
                    && self
                        .output()?
                        .unverified_size()
                        .is_ok_and(|size| size == stat.size)
            }
            _ => decrypts_to(self.output()?, Some(reread(source)?))?,
        };
        let (true, Some(sealed)) = (same, mirror.sealed) else {
            return Ok(same);
        };
        let differs = |why: &str| Err(Failure::Invalid(why.into()));
        if sealed.resume_from(self.output()?) == Some(false) {
            return differs("it is not sealed for the same secrets; `taes rekey` changes those");
        } else if !self
            .output()?
            .is_armored()
            .is_ok_and(|armored| armored == sealed.armor)
        {
            return differs("it differs in having --armor or not");
        }
        Ok(!(sealed.has_anonymous_readers() && mirror.is_forced()))
    }

    /// Why the output stays as it is, and what to do about it.
    fn explain_mismatch(&self, failure: Option<Failure>) -> Failure {
        let why = match failure {
            Some(Failure::Read(error)) if error.kind() == ErrorKind::PermissionDenied => format!("exists and may not be read. {GIVE_BACK}"),
            _ if !self.mirror.is_authenticated => "exists and does not match it. The password or a setting may be wrong, which \
                this format cannot tell: write to a fresh folder and check that".into(),
            Some(Failure::Invalid(why)) => format!("exists, but {why}. --force replaces it"),
            Some(failure) => format!("exists and does not open ({failure}). --force replaces it"),
            None => "exists and does not match it: one has changed. Pass --update to replace it, or --force whatever its secret".into(),
        };
        Failure::Explained(
            Kind::Exists,
            format!("{} {why}", self.task.output_path().display()),
        )
    }
}
