//! `taes stat square`: the attack on keys that are drawn for it, beside its controls.

use super::common::{Common, Report};
use crate::output;
use crate::plot::Bars;
use clap::ValueEnum;
use serde_json::{Value, json};
use std::sync::Arc;
use taes_study::notation::hex;
use taes_study::square::{self, BLOCKS, MOST_GIVEN, Step, Terms, Trial};
use taes_study::subject::{self, Random};
use taes_study::tweakable::Kind;
use taes_terminal::values::BackendArg;
use taes_terminal::{Error, Progress, note};

/// The key bytes that must be given away for all the attacks to end within seconds.
const QUICK: usize = 3;

#[derive(clap::Args, Debug)]
#[group(skip)]
#[command(mut_arg("bits", |bits| bits.hide(true)))]
pub struct Options {
    /// Bytes of the last round key to give away, from 0 to 5. With 0, a cipher can take an hour of CPU time
    #[arg(long, value_name = "N", default_value_t = QUICK, value_parser = given)]
    given: usize,

    /// Keep the tweak from the attack, which makes its first search 256 times as long
    #[arg(long)]
    secret_tweak: bool,

    /// The ciphers to attack, separated by commas [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    cipher: Vec<Target>,

    #[command(flatten)]
    backend: BackendArg,

    #[command(flatten)]
    common: Common,
}

fn given(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|&count| count <= MOST_GIVEN);
    count.ok_or_else(|| format!("give a whole number from 0 to {MOST_GIVEN}"))
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Target {
    /// AES cut to four rounds, from chosen plaintexts
    Aes4,
    /// All of T-AES, from the ciphertext of zeros
    Taes,
    /// A control: the attack on T-AES, which must find nothing
    Xts,
    /// Another control
    Hctr2,
}

impl Target {
    fn kind(self) -> Option<Kind> {
        match self {
            Target::Aes4 => None,
            Target::Taes => Some(Kind::Taes),
            Target::Xts => Some(Kind::Xts),
            Target::Hctr2 => Some(Kind::Hctr2),
        }
    }

    fn name(self) -> String {
        self.kind().map_or("aes4".into(), Kind::name)
    }

    fn label(self) -> String {
        self.kind().map_or("4-round AES".into(), Kind::role)
    }

    fn attack(self, terms: Terms, seed: &str, quiet: bool) -> Result<Trial, Error> {
        // Each starts from the seed, so that its key does not depend on which others run.
        let random = &mut Random::new(seed);
        let Some(kind) = self.kind() else {
            return Ok(square::textbook(random));
        };
        let mut bar: Option<Arc<Progress>> = None;
        let mut show = |Step { search, done, of }| {
            let name = || format!("{}, search {search} of 3", kind.label());
            let shown = bar.get_or_insert_with(|| Progress::steps(&name(), of, quiet));
            shown.advance(done - shown.done());
            if done == of {
                shown.finish();
                bar = None;
            }
        };
        Ok(square::zeros(kind, terms, random, &mut show)?)
    }
}

type Row = (Target, Trial);

pub fn run(options: &Options) -> Result<(), Error> {
    let common = &options.common;
    if common.bits != 128 {
        return Err(Error::usage(format!(
            "this attack reaches five rounds, and T-AES-{} has {} after its tweak. That is no proof \
             that it is safe: `stat structure` shows its zero sums. Leave out --bits",
            common.bits,
            subject::rounds(common.bits) / 2
        )));
    }
    let terms = Terms {
        given: options.given,
        secret_tweak: options.secret_tweak,
        backend: options.backend.get()?,
    };
    let random = common.begin()?;
    let is_chosen = |target: &&Target| options.cipher.is_empty() || options.cipher.contains(target);
    let mut rows = Vec::new();
    for &target in Target::value_variants().iter().filter(is_chosen) {
        let trial = target.attack(terms, random.seed(), common.quiet)?;
        // Whoever interrupts a long run keeps what it has found.
        if (terms.given < QUICK || terms.secret_tweak) && !common.quiet {
            note(format_args!("{}: {}", target.label(), verdict(&trial)));
        }
        rows.push((target, trial));
    }

    let header = "cipher,blocks,given_bytes,guesses,drawn_key,found_key,broken";
    let report = Report {
        title: "The Square attack on random 128-bit keys".into(),
        csv: output::csv(header, rows.iter().map(csv)),
        summary: summary(&rows, terms),
        json: json!({
            "secret_tweak": terms.secret_tweak,
            "ciphers": Value::from_iter(rows.iter().map(|(target, trial)| (target.name(), trial.json()))),
        }),
        panels: vec![picture(&rows)],
    };
    common.publish(report, &random)
}

fn found(trial: &Trial) -> Option<String> {
    trial.outcome.key.map(hex)
}

fn verdict(trial: &Trial) -> String {
    match found(trial) {
        Some(key) if trial.is_broken() => format!("BROKEN: {key}"),
        Some(key) => format!("a wrong key: {key}"),
        None => "nothing found".into(),
    }
}

fn csv((target, trial): &Row) -> String {
    format!(
        "{},{},{},{},{},{},{}",
        target.name(),
        trial.blocks,
        trial.given,
        trial.guesses(),
        hex(trial.drawn),
        found(trial).unwrap_or_default(),
        trial.is_broken()
    )
}

fn summary(rows: &[Row], terms: Terms) -> String {
    let line = |(target, trial): &Row| {
        let first = trial.outcome.searches[0];
        let percent = 100.0 * first.tried as f64 / first.of as f64;
        vec![
            target.label(),
            verdict(trial),
            trial.given.to_string(),
            format!("2^{:.1}", (trial.guesses() as f64).log2()),
            format!("{percent:.1}% of 2^{}", first.of.ilog2()),
        ]
    };
    let header = ["", "key", "bytes given", "guesses", "first search"];
    let mut text = output::table(&header, 2, &Vec::from_iter(rows.iter().map(line)));
    text += "A broken cipher's key is the one that was drawn, and works on a message that the attack never saw.";
    if rows.iter().any(|(target, _)| *target != Target::Aes4) {
        let zeros = output::size(16 * BLOCKS);
        let tweak = if terms.secret_tweak { "no" } else { "the" };
        text += &format!(
            "\nThe attack on a tweakable cipher saw the ciphertext of {zeros} of zeros, {tweak} tweak,\n\
             and {} of the last round key's 16 bytes.",
            terms.given
        );
        if terms.given > 0 {
            text += "\nThose bytes only save time: `--given 0 --cipher taes` needs none.";
        }
    }
    text
}

fn picture(rows: &[Row]) -> Bars {
    let bars = |(target, trial): &Row| {
        let unknown = 16 - trial.given;
        let found = if trial.is_broken() { unknown } else { 0 };
        let bytes = [trial.given, found].map(|bytes| Some(bytes as f64));
        (target.label(), bytes.into())
    };
    Bars {
        axis: "bytes of the last round key".into(),
        longest: 16.0,
        series: vec!["given away".into(), "found".into()],
        groups: rows.iter().map(bars).collect(),
    }
}
