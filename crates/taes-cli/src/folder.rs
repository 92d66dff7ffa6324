//! `taes encrypt` and `taes decrypt` on a folder.

use std::path::Path;
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::json;
use taes::Direction;
use taes_terminal::{Error, HumanBytes, Kind, Progress, Result, print_json, say};

use crate::args::ConvertArgs;
use crate::choice;
use crate::mirror::{Mirror, Outcome, contains, total_size};
use crate::os::Identity;
use crate::secret::Given;
use crate::source::named;

pub fn run(direction: Direction, args: &ConvertArgs, source: &Path, with_range: bool) -> Result {
    let name = source.display();
    let refuse = |why| Err(Error::usage(format_args!("{name} is a folder: {why}")));
    let Some(target) = named(args.output.path.as_deref()) else {
        return refuse(
            "name a folder for the output with -o, or pipe a tar archive of it through taes",
        );
    };
    if with_range {
        return refuse("--offset and --length are for one file");
    }
    if args.cipher.repeats_across_files(args.key.is_given()) {
        return refuse(
            "these options would use one key and IV or tweak for many files. Drop --mode for sealed files, or use a \
             password and random salts with a mode of `openssl enc`",
        );
    }
    if contains(source, target) {
        return refuse("the output is inside the input; choose one outside it");
    }
    let format = choice::format(args, direction)?;

    let report = &args.run.report;
    let given = Given::of(args);
    if direction == Direction::Encrypt
        && given
            .private_files()
            .iter()
            .any(|path| contains(source, path))
    {
        report.warn("the file that holds the secret is inside this folder; keep a copy outside it, or nothing can be decrypted");
    }
    let progress = Progress::bytes(
        Progress::is_shown(report.quiet).then(|| total_size(source)),
        report.quiet,
    );
    let counts: [AtomicU64; 3] = Default::default();
    let record = |path: &Path, outcome| {
        let [written, up_to_date, problems] = &counts;
        let count = match outcome {
            Outcome::Written => written,
            Outcome::UpToDate => up_to_date,
            Outcome::Problem(why) => {
                progress.interrupt(|| say(format_args!("{}: {why}", path.display())));
                problems
            }
            Outcome::Warning(message) => {
                return progress
                    .interrupt(|| report.warn(format_args!("{}: {message}", path.display())));
            }
        };
        count.fetch_add(1, Ordering::Relaxed);
    };
    let mirror = Mirror {
        source,
        target,
        direction,
        format: &*format,
        suffix: if args.cipher.mode.is_some() {
            ".enc"
        } else {
            ".taes"
        },
        force: args.output.force,
        protected: given.files().iter().map(Identity::at).collect(),
        threads: args.run.threads(),
        progress: &progress,
        report: &record,
        attributes_refused: Once::new(),
        readers_unchecked: Once::new(),
    };
    mirror
        .run()
        .map_err(|failure| failure.between(&name, target.display()))?;

    let (bytes, seconds) = progress.finish();
    let [written, up_to_date, problems] = counts.map(AtomicU64::into_inner);
    let totals = json!({
        "written": written, "up_to_date": up_to_date, "problems": problems, "input_bytes": bytes, "seconds": seconds,
    });
    let summary = format!(
        "{written} {} {}, {up_to_date} already up to date, {problems} skipped or failed; {} in {seconds:.1} s",
        if written == 1 { "file" } else { "files" },
        if direction == Direction::Encrypt {
            "encrypted"
        } else {
            "decrypted"
        },
        HumanBytes(bytes),
    );
    if problems > 0 {
        return Err(Error::failed(summary)
            .of_kind(Kind::Partial)
            .with_report(totals));
    }
    if report.json {
        print_json(totals)?;
    }
    if !report.quiet {
        say(summary);
    }
    Ok(())
}
