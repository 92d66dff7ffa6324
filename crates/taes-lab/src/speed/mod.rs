//! `taes speed`: times each mode beside OpenSSL and beside the limit of the CPU's AES unit.

mod batch;
mod case;
#[allow(unsafe_code)]
mod openssl;
mod ours;
mod picture;
mod plan;
mod ratios;
mod report;
mod results;
mod timer;

use crate::plot::PlotOptions;
use crate::{Error, output};
use case::Task;
use plan::Plan;
use std::path::PathBuf;
use taes_terminal::{print, values};

/// Time the cipher beside OpenSSL and the limit of the CPU's AES unit
///
/// With nothing chosen, it times every mode on 4 KiB, in about ten seconds. Lists are separated
/// by commas.
#[derive(clap::Args, Debug)]
pub struct Args {
    /// What to time [default: everything]
    #[arg(long, value_name = "M", value_delimiter = ',')]
    mode: Vec<Task>,

    /// Key sizes [default: 128,192,256]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::bits)]
    bits: Vec<usize>,

    /// Buffer sizes up to 1G, such as 16 or 64K [default: 4K]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = buffer_size)]
    bytes: Vec<usize>,

    /// Backends, by name or `all` [default: auto]
    #[arg(long, value_name = "B", value_delimiter = ',', env = "TAES_BACKEND")]
    backend: Vec<String>,

    /// Time sizes from 16 bytes to 1 GiB; by default of T-AES with a 128-bit key
    #[arg(long, conflicts_with_all = ["bytes", "published"])]
    sweep: bool,

    /// Run the published experiment: AES and T-AES, hardware and software, 100,000 times
    #[arg(long)]
    published: bool,

    /// Measurements of each row
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    iterations: Option<u32>,

    /// Measure for about this long in all, instead of a number of times
    #[arg(long, value_name = "S", conflicts_with = "iterations")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    seconds: Option<u32>,

    /// The OpenSSL library to compare with [default: the system's]
    #[arg(long, value_name = "LIBCRYPTO")]
    openssl: Option<PathBuf>,

    /// Print the rows as JSON
    #[arg(long)]
    json: bool,

    /// Print the rows as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,

    /// No progress, summary or notes on standard error
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    plot: PlotOptions,
}

impl Args {
    /// Turns on `--published`, unless modes or sizes were chosen. This is how `bin/speed` differs
    /// from `taes speed`.
    pub fn published_by_default(mut self) -> Args {
        self.published |= self.mode.is_empty() && self.bytes.is_empty() && !self.sweep;
        self
    }
}

/// Measures, and prints the report.
///
/// OpenSSL can be kept from AES-NI only through the environment, so this sets a variable for a
/// moment. Call it while no other thread runs C code that reads the environment.
pub fn run(args: Args) -> Result<(), Error> {
    let plot = args.plot.file()?;
    let plan = Plan::new(&args)?;
    let setting = report::setting(&plan);
    if !(args.json || args.csv) {
        print(format!("{setting}\n"))?;
    } else if !args.quiet {
        output::note(&setting);
    }
    let results = timer::measure(&plan, args.quiet)?;
    let printed = print(match (args.json, args.csv) {
        (true, _) => report::json(&results),
        (_, true) => report::csv(&results),
        _ => report::tables(&results),
    });
    plot.map_or(Ok(()), |file| picture::save(&file, &results))?;
    printed
}

const LARGEST_BUFFER: usize = 1 << 30;

fn buffer_size(text: &str) -> Result<usize, &'static str> {
    let bytes = values::size(text)
        .ok()
        .and_then(|bytes| bytes.try_into().ok());
    bytes
        .filter(|bytes| (1..=LARGEST_BUFFER).contains(bytes))
        .ok_or("give a size from 1 to 1G, such as 4096 or 64K")
}

#[cfg(test)]
mod tests;
