//! What every experiment has: its options, its report and its verdict.

use crate::plot::{Panel, PlotOptions};
use serde_json::Value;
use std::num::NonZeroU32;
use taes_study::histogram::is_flagged;
use taes_study::subject::{Random, Subject, rounds};
use taes_terminal::{Error, escape, note, print, print_json, values};

// The options of every experiment.
#[derive(clap::Args, Debug)]
pub struct Common {
    /// Key size: 128, 192 or 256
    #[arg(long, value_name = "N", default_value = "128", value_parser = values::bits)]
    pub bits: usize,

    /// Any number or word; the same seed gives the same result [default: a random one]
    #[arg(long, value_name = "SEED")]
    seed: Option<String>,

    /// Print one JSON object instead of CSV and a summary
    ///
    /// For the distances it has `samples`, `mean`, `std_dev`, `chi_square`, `chi_square_p` (null with too few samples), `flagged` and `histogram` (129 counts).
    #[arg(long)]
    json: bool,

    /// No progress, summary or notes on standard error
    #[arg(short, long)]
    pub quiet: bool,

    #[command(flatten)]
    plot: PlotOptions,
}

// For the experiments that can stop the cipher early.
#[derive(clap::Args, Debug)]
pub struct Engine {
    /// Stop the cipher after this round, to see the test fail (the reference cipher then runs it)
    #[arg(long, value_name = "N")]
    rounds: Option<usize>,

    #[command(flatten)]
    backend: values::BackendArg,
}

impl Engine {
    pub fn subject(&self, bits: usize) -> Result<Subject, Error> {
        Subject::new(bits, self.backend.get()?, self.rounds).ok_or_else(|| {
            let all = rounds(bits);
            Error::usage(format!(
                "AES-{bits} has {all} rounds; give --rounds from 1 to {all}"
            ))
        })
    }
}

/// An experiment's result, in each of its forms.
pub struct Report<P> {
    pub title: String,
    pub csv: String,
    pub summary: String,
    pub json: Value,
    pub panels: Vec<P>,
}

impl Common {
    /// Checks that the picture may be written, and seeds the random inputs.
    pub fn begin(&self) -> Result<Random, Error> {
        self.plot.check()?;
        let fresh = || fastrand::u32(..).to_string();
        Ok(Random::new(&self.seed.clone().unwrap_or_else(fresh)))
    }

    pub fn publish(&self, mut report: Report<impl Panel>, random: &Random) -> Result<(), Error> {
        let printed = if self.json {
            report.json["bits"] = self.bits.into();
            report.json["seed"] = random.seed().into();
            print_json(&report.json)
        } else {
            print(&report.csv)
        };
        if printed.is_ok() && !self.json && !self.quiet {
            let (title, seed) = (&report.title, escape(random.seed()));
            note(format_args!("\n{title} (seed {seed})\n{}", report.summary));
        }
        self.plot.check()?;
        self.plot.save(&report.title, &report.panels)?;
        printed
    }
}

pub fn count(text: &str) -> Result<u32, &'static str> {
    text.parse()
        .map(NonZeroU32::get)
        .or(Err("give a whole number from 1 to 4294967295"))
}

pub fn verdict(p: Option<f64>) -> String {
    match p {
        Some(..1e-99) => "p < 1e-99: FLAGGED, chance does not explain this".into(),
        Some(p) if is_flagged(p) => format!("p = {p:.1e}: FLAGGED, chance does not explain this"),
        Some(p) => format!("p = {p:.3}: consistent with chance"),
        None => "too few samples to judge".into(),
    }
}
