//! The options that several commands share.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{ArgMatches, Args};
use taes_file::pipeline::cores;
use taes_terminal::values::BackendArg;
use taes_terminal::{Error, Result};

use crate::failure::Risk;
use crate::files::{Place, is_standard_stream};
use crate::job::Common;
use crate::os;
use crate::ui::{FailureReport, Report};

#[derive(Args)]
pub struct OutputArgs {
    /// Where to write; none, or `-`, is standard output
    #[arg(short = 'o', long = "output", value_name = "OUTPUT", value_parser = PathBufValueParser::new().try_map(local))]
    pub path: Option<PathBuf>,
    /// Replace an existing output
    #[arg(short, long)]
    pub force: bool,
}

/// Refuses `host:path`. Taken as a local name, it would leave a backup on the very disk that it was to be kept away from.
fn local(path: PathBuf) -> Result<PathBuf, &'static str> {
    let name = path.to_string_lossy();
    let is_remote = name.split_once(':').is_some_and(|(host, rest)| {
        let is_drive = cfg!(windows) && host.len() == 1;
        let is_time = host.ends_with(|c: char| c.is_ascii_digit())
            && rest.starts_with(|c: char| c.is_ascii_digit());
        !host.is_empty()
            && !is_drive
            && !is_time
            && host
                .chars()
                .all(|c| c.is_alphanumeric() || "@.-_".contains(c))
    });
    match is_remote {
        true => Err(
            "it looks like a place on another machine, and taes writes only to local or mounted disks. Mount that, or write ./ in front if this name is meant",
        ),
        false => Ok(path),
    }
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub backend: BackendArg,
    /// At most this many threads, 1 to 256; the bytes never depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Args)]
pub struct ReportArgs {
    /// No progress, warnings or summary
    #[arg(short, long)]
    quiet: bool,
    /// Print a report for programs
    #[arg(long)]
    json: bool,
}

impl From<OutputArgs> for Place {
    fn from(args: OutputArgs) -> Place {
        Place {
            path: args.path,
            may_replace: args.force,
        }
    }
}

impl RunArgs {
    pub fn common(self, allowed: Vec<Risk>) -> Result<Common> {
        let threads = self.threads.map_or_else(cores, usize::from);
        Ok(Common {
            backend: self.backend.get()?,
            threads,
            report: self.report.into(),
            allowed,
        })
    }
}

impl From<ReportArgs> for Report {
    fn from(ReportArgs { quiet, json }: ReportArgs) -> Report {
        Report { quiet, json }
    }
}

/// Refuses the call for the first of these reasons that applies.
pub fn refuse_if<'a>(reasons: impl IntoIterator<Item = (bool, &'a str)>) -> Result {
    first_that_applies(reasons).map_or(Ok(()), |why| Err(Error::usage(why)))
}

pub fn first_that_applies<T>(cases: impl IntoIterator<Item = (bool, T)>) -> Option<T> {
    cases
        .into_iter()
        .find_map(|(applies, case)| applies.then_some(case))
}

/// The value of `-o`, whichever command these options belong to.
pub fn output_in(options: &ArgMatches) -> Option<&Path> {
    options
        .try_get_one::<PathBuf>("path")
        .ok()?
        .map(PathBuf::as_path)
}

/// How a failure of `command` is to be reported.
pub fn failure_report(command: &str, json: bool, output: Option<&Path>) -> FailureReport {
    let is_stdout = |path: &Path| is_standard_stream(path) || os::descriptor_named(path) == Some(1);
    let data_on_stdout = output.map_or(matches!(command, "encrypt" | "decrypt"), is_stdout);
    FailureReport {
        json,
        data_on_stdout,
    }
}
