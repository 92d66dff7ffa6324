//! `taes verify` on a mirrored folder or on several files. They share one secret, and so one password hash.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use taes::Direction;
use taes_terminal::{Error, Kind, Progress, Result};

use crate::args::VerifyArgs;
use crate::failure::Failure;
use crate::format::sealed::Sealed;
use crate::input::Input;
use crate::secret::{Given, Occasion};
use crate::source::named;
use crate::tree::{self, Crew, Filter, MAX_DEPTH, Outcome, Pipelines, Tally};
use crate::vault;

/// Does the work, unless the call is for one file.
pub fn run(args: &VerifyArgs, given: &Given<'_>) -> Option<Result> {
    let refuse = |why: &str| Some(Err(Error::usage(why)));
    match &args.paths[..] {
        _ if args.exclude.is_given() && args.against.is_none() => {
            refuse("--exclude is for the folder of --against; drop it")
        }
        [root] if vault::is_vault(root) && args.bare => refuse("a vault is not --bare; drop that"),
        [root] if vault::is_vault(root) => Some(vault::verify::run(args, given, root)),
        paths if args.against.is_some() && paths.iter().all(|path| path.exists()) => refuse(
            "--against is for one vault. `taes encrypt DIR -o OUT --update --delete --dry-run` lists how a mirrored folder differs",
        ),
        [file] if !file.is_dir() => None,
        paths if paths.iter().any(|path| named(Some(path)).is_none()) => {
            refuse("standard input is verified on its own")
        }
        paths if paths.iter().any(|path| vault::is_vault(path)) => {
            refuse("a vault is verified on its own")
        }
        paths => Some(all(args, given, paths)),
    }
}

fn all(args: &VerifyArgs, given: &Given<'_>, paths: &[PathBuf]) -> Result {
    let report = &args.run.report;
    let work = match paths {
        [folder] => format!("Verifying {}", folder.display()),
        paths => format!(
            "Verifying {} and {} more",
            paths[0].display(),
            paths.len() - 1
        ),
    };
    let occasion = Occasion {
        direction: Direction::Decrypt,
        work,
        report,
    };
    let sealed = Sealed::new(
        given.read(args.run.backend.get()?, &occasion)?,
        false,
        false,
    );
    let size = |path: &PathBuf| match path.metadata() {
        Ok(found) if found.is_file() => found.len(),
        _ => tree::total_size(path, &Filter::none()),
    };
    let total = Progress::is_shown(report.quiet).then(|| paths.iter().map(size).sum());
    let tally = &Tally::new(report, false, Progress::bytes(total, report.quiet));
    let crew = Crew::new(args.run.threads());
    crew.share(paths.iter().flat_map(|path| files(path, tally)), |files| {
        let mut pipelines = crew.pipelines();
        for path in files {
            match one(&path, &sealed, &mut pipelines, tally) {
                Ok(()) => tally.record(&path, Outcome::UpToDate),
                Err(failure) => tally.problem(&path, &failure),
            }
        }
    });
    let (sound, problems) = (
        tally.count(Outcome::UpToDate),
        tally.count(Outcome::Problem),
    );
    let totals = json!({ "verified": problems == 0, "files": sound + problems });
    match (sound, problems) {
        (0, 0) => Err(Error::about(
            paths[0].display(),
            "there is no file in it; check the name, and that its disk is mounted",
        )
        .of_kind(Kind::NotFound)),
        (_, 0) => tally.give_verdict(format_args!("OK, {sound} files"), totals),
        _ => tally.give_verdict(
            format_args!("{sound} files are OK, and {problems} are not"),
            totals,
        ),
    }
}

/// A file that the user has named, or all the files below a folder.
fn files<'a>(path: &'a Path, tally: &'a Tally<'_>) -> impl Iterator<Item = PathBuf> + Send + 'a {
    let below = path
        .is_dir()
        .then(|| tree::entries(path))
        .into_iter()
        .flatten()
        .filter_map(move |entry| {
            let (path, failure) = match entry {
                Ok(entry) if entry.file_type().is_file() => return Some(entry.into_path()),
                Ok(entry) if !entry.file_type().is_dir() => (
                    entry.into_path(),
                    Failure::Explained(Kind::WrongFormat, "it is not a regular file".into()),
                ),
                Ok(entry) if entry.depth() > MAX_DEPTH => (entry.into_path(), tree::too_deep()),
                Ok(_) => return None,
                Err(error) => tree::unlisted(error, path),
            };
            tally.problem(&path, &failure);
            None
        });
    below.chain((!path.is_dir()).then(|| path.to_owned()))
}

fn one(
    path: &Path,
    sealed: &Sealed,
    pipelines: &mut Pipelines<'_>,
    tally: &Tally<'_>,
) -> std::result::Result<(), Failure> {
    let input = fs::File::open(path)
        .and_then(Input::file)
        .map_err(Failure::Read)?;
    pipelines.with(input.remaining().unwrap_or(0), |pipeline| {
        sealed
            .verify(input.observed(&tally.progress), pipeline)
            .map(drop)
    })
}
