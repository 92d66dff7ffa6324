//! `taes verify`. Several files, or those of a mirrored folder, share one secret, and so one password hash.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use taes::Direction;
use taes_terminal::{Error, Kind, Progress, Result, escape, print, print_json};

use crate::args::VerifyArgs;
use crate::diagnose::header::expect_sealed;
use crate::failure::Failure;
use crate::files::{Source, named};
use crate::formats::sealed::Sealed;
use crate::secrets::{Given, Occasion};
use crate::tree::{self, Crew, Filter, MAX_DEPTH, Outcome, Pipelines, Tally};
use crate::vault;
use taes_file::pipeline::Input;
use taes_file::pipeline::Pipeline;

pub fn run(args: &VerifyArgs) -> Result {
    let given = &Given::of_reader(&args.secrets, args.bare);
    let refuse = |why: &str| Err(Error::usage(why));
    let has_vault = args.paths.iter().any(|path| vault::is_vault(path));
    match &args.paths[..] {
        _ if args.exclude.is_given() && args.against.is_none() => {
            refuse("--exclude is for the folder of --against; drop it")
        }
        [_] if has_vault && args.bare => refuse("a vault is not --bare; drop that"),
        [root] if has_vault => vault::verify::run(args, given, root),
        paths if args.against.is_some() && paths.iter().all(|path| path.exists()) => refuse(
            "--against is for one vault. `taes encrypt DIR -o OUT --update --delete --dry-run` lists how a mirrored folder differs",
        ),
        [file] if !file.is_dir() => single(args, given, file),
        paths if paths.iter().any(|path| named(Some(path)).is_none()) => {
            refuse("standard input is verified on its own")
        }
        _ if has_vault => refuse("a vault is verified on its own"),
        paths => several(args, given, paths),
    }
}

/// Reads the secret. A prompt says that it is for `subject`.
fn unlock(args: &VerifyArgs, given: &Given<'_>, subject: &str) -> Result<Sealed> {
    let occasion = Occasion {
        direction: Direction::Decrypt,
        work: format!("Verifying {subject}"),
        report: &args.run.report,
        allowed: &[],
    };
    let secret = given.read(args.run.backend.get()?, &occasion)?;
    Ok(Sealed::new(secret, false, false))
}

fn single(args: &VerifyArgs, given: &Given<'_>, path: &Path) -> Result {
    let mut source = Source::open(Some(path), &given.files())?;
    if !args.bare {
        expect_sealed(&mut source, given, false)?;
    }
    let sealed = unlock(args, given, &source.name)?;
    let progress = Progress::bytes(source.input.remaining(), args.run.report.quiet);
    let result = sealed.verify(
        source.input.observed(progress.clone()),
        &mut Pipeline::new(args.run.threads()),
    );
    progress.finish();
    let size = result.map_err(|failure| {
        let has_sound_parts = matches!(&failure, Failure::Lost(losses) if losses.sound > 0);
        match failure
            .about(&source.name)
            .with_report(json!({ "verified": false }))
        {
            error if has_sound_parts => {
                error.with_remark("`taes decrypt --salvage` keeps what is sound")
            }
            error => error,
        }
    })?;
    if args.run.report.json {
        print_json(json!({ "verified": true, "size": size }))
    } else if args.run.report.quiet {
        Ok(())
    } else {
        print(format!("{}: OK, {} bytes\n", escape(&source.name), size))
    }
}

fn several(args: &VerifyArgs, given: &Given<'_>, paths: &[PathBuf]) -> Result {
    let report = &args.run.report;
    let subject = match paths {
        [folder] => folder.display().to_string(),
        paths => format!("{} and {} more", paths[0].display(), paths.len() - 1),
    };
    let sealed = unlock(args, given, &subject)?;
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
            match check(&path, &sealed, &mut pipelines, tally) {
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
            format_args!("{problems} of {} files did not verify", sound + problems),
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

fn check(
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
            .verify(input.observed(tally.progress.clone()), pipeline)
            .map(drop)
    })
}
