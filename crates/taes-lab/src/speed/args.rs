//! The options. The comments on them are the help text.

use super::case::Task;
use crate::plot::PlotOptions;
use std::path::PathBuf;
use taes_terminal::values;

/// Time the cipher beside OpenSSL and the limit of the CPU's AES unit
///
/// With nothing chosen, it times every mode on 4 KiB, in about ten seconds: a slow or busy CPU
/// gets fewer measurements, but at least three of each row. Lists are separated by commas.
#[derive(clap::Args, Debug)]
pub struct Args {
    /// What to time [default: everything, except in a sweep or the published experiment]
    #[arg(long, value_name = "M", value_delimiter = ',')]
    pub(super) mode: Vec<Task>,

    /// Key sizes [default: 128,192,256]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = values::bits)]
    pub(super) bits: Vec<usize>,

    /// Buffer sizes up to 1G, such as 16 or 64K [default: 4K]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = buffer_size)]
    pub(super) bytes: Vec<usize>,

    /// Backends, by name or `all` [default: auto]
    #[arg(long, value_name = "B", value_delimiter = ',', env = "TAES_BACKEND")]
    pub(super) backend: Vec<String>,

    /// Time sizes from 16 bytes to 1 GiB; by default of T-AES with a 128-bit key
    #[arg(long, conflicts_with_all = ["bytes", "published"])]
    pub(super) sweep: bool,

    /// Run the published experiment: AES and T-AES, hardware and software, 100,000 times
    ///
    /// That takes about a minute, and several on a slow or busy CPU, or with slow backends.
    #[arg(long)]
    pub(super) published: bool,

    /// Measurements of each row
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) iterations: Option<u32>,

    /// Measure for about this long in all, instead of a number of times
    #[arg(long, value_name = "S", conflicts_with = "iterations")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) seconds: Option<u32>,

    /// The OpenSSL library to compare with [default: the system's]
    #[arg(long, value_name = "LIBCRYPTO")]
    pub(super) openssl: Option<PathBuf>,

    /// Print the rows as JSON
    ///
    /// A row of JSON or CSV has `implementation` (taes, openssl or limit); `backend` (ours, or OpenSSL's default, no-aesni or table); the work's `mode`, `bits`, `direction` and `bytes`; one buffer's `min_ns`, `mean_ns` and `max_ns`; `gb_per_s`, which is 10^9 bytes a second at the best time; and the number of `measurements`. OpenSSL's row for T-AES has the mode xts. CMAC and set-ups only encrypt, and set-ups are listed only when --mode names them. The CPU, the backend and OpenSSL's version go to standard error.
    #[arg(long)]
    pub(super) json: bool,

    /// Print the rows as CSV
    #[arg(long, conflicts_with = "json")]
    pub(super) csv: bool,

    /// No progress, summary or notes on standard error
    #[arg(short, long)]
    pub(super) quiet: bool,

    #[command(flatten)]
    pub(super) plot: PlotOptions,
}

impl Args {
    /// Turns on `--published`, unless modes or sizes were chosen. This is how `bin/speed` differs
    /// from `taes speed`.
    pub fn published_by_default(mut self) -> Args {
        self.published |= self.mode.is_empty() && self.bytes.is_empty() && !self.sweep;
        self
    }
}

pub const LARGEST_BUFFER: usize = 1 << 30;

fn buffer_size(text: &str) -> Result<usize, &'static str> {
    let bytes = values::size(text)
        .ok()
        .and_then(|bytes| bytes.try_into().ok());
    bytes
        .filter(|bytes| (1..=LARGEST_BUFFER).contains(bytes))
        .ok_or("give a size from 1 to 1G, such as 4096 or 64K")
}
