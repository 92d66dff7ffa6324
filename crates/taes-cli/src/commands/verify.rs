//! `taes verify`. Several files, or those of a mirrored folder, share one secret, and so one password hash.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde_json::json;
use taes::Direction;
use taes_file::pipeline::{Input, Pipeline};
use taes_terminal::{Error, Kind, Progress, Result, escape, print, print_json};
use taes_tree::{Entry, EntryKind, Filter, Folder, Order, Outcome, entries, total_size};

use super::vault;
use crate::diagnose;
use crate::failure::Failure;
use crate::files::{HEAD, Source};
use crate::formats::sealed::Sealed;
use crate::job::{ToVerify, Verify};
use crate::secrets::Doubt;
use crate::tree::{Observer, Pipelines, WorkerPool, refuse_vault};
use crate::ui::Tally;

pub fn run(job: &Verify) -> Result {
    match &job.subject {
        ToVerify::File(path) => single(job, path),
        ToVerify::Several(paths) => several(job, paths),
        ToVerify::Vault { root, at, against } => {
            vault::verify(job, root, at.clone(), against.as_ref())
        }
    }
}

/// Reads the secret. A prompt says that it is for `subject`.
fn unlock(job: &Verify, subject: &str) -> Result<(Sealed, Doubt)> {
    let work = format!("Verifying {subject}");
    let request = job.common.request(Direction::Decrypt, work);
    let (secret, doubt) = job.secrets.secret(&request)?;
    Ok((Sealed::new(secret, false, false), doubt))
}

fn single(job: &Verify, path: &Path) -> Result {
    let mut source = Source::open(Some(path), &job.secrets.files())?;
    diagnose::expect_sealed(&mut source, &job.secrets, false)?;
    let (sealed, doubt) = unlock(job, &source.name)?;
    let progress = Progress::bytes(source.input.remaining(), job.common.report.quiet);
    let input = source.input.observed(progress.clone());
    let result = check(&sealed, input, &mut Pipeline::new(job.common.threads));
    progress.finish();
    let size = doubt.on(result.map_err(|failure| {
        let report = json!({ "verified": false });
        let error = failure.about(&source.name).with_report(report);
        match failure {
            Failure::Lost(losses) if losses.sound > 0 => {
                error.with_remark("`taes decrypt --salvage` keeps what is sound")
            }
            _ => error,
        }
    }))?;
    if job.common.report.json {
        print_json(json!({ "verified": true, "size": size }))
    } else if job.common.report.quiet {
        Ok(())
    } else {
        print(format!("{}: OK, {} bytes\n", escape(&source.name), size))
    }
}

fn several(job: &Verify, paths: &[PathBuf]) -> Result {
    let subject = match paths {
        [folder] => folder.display().to_string(),
        paths => format!("{} and {} more", paths[0].display(), paths.len() - 1),
    };
    let (sealed, doubt) = unlock(job, &subject)?;
    let all = &Filter::default();
    let size = |path: &PathBuf| match path.metadata() {
        Ok(found) if found.is_file() => found.len(),
        _ => Folder::open(path).map_or(0, |top| total_size(&top, all)),
    };
    let tally = &Tally::in_bytes(job.common.report, || paths.iter().map(size).sum());
    let pool = WorkerPool::new(job.common.threads);
    pool.budget.share(
        paths.iter().flat_map(|path| files(path, all, tally)),
        |files| {
            let mut pipelines = pool.pipelines();
            for (path, entry) in files {
                match entry
                    .and_then(|entry| check_file(&path, entry, &sealed, &mut pipelines, tally))
                {
                    Ok(()) => tally.record(&path, Outcome::UpToDate),
                    Err(failure) => tally.problem(&path, &failure),
                }
            }
        },
    );
    let sound = tally.count(Outcome::UpToDate);
    let problems = tally.problems();
    let totals = json!({ "verified": problems == 0, "files": sound + problems });
    match (sound, problems) {
        (0, 0) => Err(Error::about(
            paths[0].display(),
            "there is no file in it; check the name, and that its disk is mounted",
        )
        .of_kind(Kind::NotFound)),
        (_, 0) => tally.give_verdict(format_args!("OK, {sound} files"), totals),
        _ => doubt.on(tally.give_verdict(
            format_args!("{problems} of {} files did not verify", sound + problems),
            totals,
        )),
    }
}

/// A file that the user has named, which has no entry, or all the files below a folder.
fn files<'a>(
    path: &Path,
    filter: &'a Filter,
    tally: &'a Tally,
) -> impl Iterator<Item = (PathBuf, Result<Option<Entry>, Failure>)> + Send + 'a {
    let top = Folder::open(path).ok();
    let enters = |folder: &Folder| {
        refuse_vault(folder)
            .map_err(|failure| tally.problem(folder.path(), &failure))
            .is_ok()
    };
    let below = top
        .as_ref()
        .map(|top| entries(top, Order::Listed, filter, enters));
    let below = below.into_iter().flatten().map(|entry| match entry {
        Ok(entry) => (entry.path(), Ok(Some(entry))),
        Err((path, error)) => (path, Err(error.into())),
    });
    below.chain(top.is_none().then(|| (path.to_owned(), Ok(None))))
}

fn check_file(
    path: &Path,
    entry: Option<Entry>,
    sealed: &Sealed,
    pipelines: &mut Pipelines<'_>,
    tally: &Tally,
) -> Result<(), Failure> {
    let file = match entry {
        None => File::open(path).map_err(Failure::Read)?,
        Some(entry) if entry.kind == EntryKind::File => entry.open()?.0,
        Some(_) => {
            return Err(Failure::Explained(
                Kind::WrongFormat,
                "it is not a regular file".into(),
            ));
        }
    };
    let input = Input::file(file).map_err(Failure::Read)?;
    pipelines.with(input.remaining().unwrap_or(0), |pipeline| {
        check(sealed, input.observed(tally.meter()), pipeline).map(drop)
    })
}

/// Returns the size of the plaintext.
fn check(sealed: &Sealed, mut input: Input, pipeline: &mut Pipeline) -> Result<u64, Failure> {
    let head = input.peek(HEAD).map_err(Failure::reading)?;
    sealed
        .verify(input, pipeline)
        .map_err(|failure| diagnose::explain_sealed(failure, &head))
}
