//! How far one step of the tweak has spread, from the round where it enters to the output.

use super::common::{Common, Report, count, is_flagged, verdict};
use super::subject::{Random, after, difference, reference, states};
use super::tally::Tally;
use crate::plot::{Curves, Series};
use crate::{Error, output};
use serde_json::{Value, json};

#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Options {
    /// Random keys, each with a random block and 256 consecutive tweaks
    #[arg(long, value_name = "N", default_value = "2000", value_parser = count)]
    keys: u32,

    #[command(flatten)]
    common: Common,
}

/// The differences at the end of one round.
struct Round {
    number: usize,
    bits: Tally,
    bytes: u64,
}

impl Round {
    fn mean_bytes(&self) -> f64 {
        self.bytes as f64 / self.bits.samples() as f64
    }
}

pub fn run(options: &Options) -> Result<(), Error> {
    let common = &options.common;
    let mut random = common.begin()?;
    let rounds = measure(common.bits, options.keys, &mut random);

    let csv = |round: &Round| {
        let p = round.bits.p().map(|p| format!("{p:e}")).unwrap_or_default();
        format!(
            "{},{},{},{p}\n",
            round.number,
            round.bits.mean(),
            round.mean_bytes()
        )
    };
    let line = |round: &Round| {
        let figures = [round.bits.mean(), round.mean_bytes()].map(|mean| format!("{mean:7.3}"));
        [round.number.to_string()]
            .into_iter()
            .chain(figures)
            .chain([verdict(round.bits.p())])
            .collect()
    };
    let object = |round: &Round| {
        json!({
            "round": round.number,
            "mean_bits": round.bits.mean(),
            "mean_bytes": round.mean_bytes(),
            "chi_square_p": round.bits.p(),
            "flagged": round.bits.p().is_some_and(is_flagged),
        })
    };
    let header = ["round", "   bits", "  bytes", "against Binomial(128, 1/2)"];
    let table = output::table(&header, 4, &rounds.iter().map(line).collect::<Vec<_>>());
    let report = Report {
        title: format!(
            "T-AES-{}: what differs under consecutive tweaks, round by round",
            common.bits
        ),
        csv: format!(
            "round,mean_bits,mean_bytes,chi_square_p\n{}",
            rounds.iter().map(csv).collect::<String>()
        ),
        summary: format!("{table}Two random blocks differ in 64 bits and {RANDOM_BYTES} bytes."),
        json: json!({ "samples": rounds[0].bits.samples(), "rounds": rounds.iter().map(object).collect::<Value>() }),
        panels: vec![picture(&rounds)],
    };
    common.publish(report, &random)
}

const RANDOM_BYTES: f64 = 16.0 * 255.0 / 256.0;

fn measure(bits: usize, keys: u32, random: &mut Random) -> Vec<Round> {
    let last = crate::rounds(bits);
    let round = |number| Round {
        number,
        bits: Tally::EMPTY,
        bytes: 0,
    };
    let mut rounds: Vec<_> = (last / 2..=last).map(round).collect();
    for _ in 0..keys {
        let cipher = reference(&random.key(bits));
        let (block, tweak) = (random.block(), random.block());
        let mut previous = states(&cipher.tweaked(&tweak), block);
        for step in 1..256 {
            let current = states(&cipher.tweaked(&after(&tweak, step)), block);
            for round in &mut rounds {
                let changed = difference(&previous[round.number], &current[round.number]);
                round.bits.add(changed);
                round.bytes += changed
                    .to_le_bytes()
                    .iter()
                    .filter(|&&byte| byte != 0)
                    .count() as u64;
            }
            previous = current;
        }
    }
    rounds
}

fn picture(rounds: &[Round]) -> Curves {
    let series = |label: &str, value: fn(&Round) -> f64| Series {
        label: label.into(),
        points: rounds
            .iter()
            .map(|round| (round.number as f64, value(round)))
            .collect(),
    };
    Curves {
        x_axis: format!(
            "end of round (the tweak enters in round {})",
            rounds[0].number
        ),
        x_label: |round| format!("{round:.0}"),
        y_axis: "% that differ".into(),
        highest: 100.0,
        columns: None,
        series: vec![
            series("bits (random blocks: 50%)", |round| {
                round.bits.mean() / 1.28
            }),
            series("bytes (random blocks: 99.6%)", |round| {
                round.mean_bytes() / 0.16
            }),
        ],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_byte_becomes_four_and_then_sixteen() {
        for (bits, first, last) in [(128, 5, 10), (192, 6, 12), (256, 7, 14)] {
            let rounds = measure(bits, 40, &mut Random::new("1"));
            assert!(rounds.iter().map(|round| round.number).eq(first..=last));
            // One step in 256 carries out of the counter's last byte, and changes more.
            for (round, bytes) in rounds.iter().zip([1.0, 4.0, 16.0, RANDOM_BYTES]) {
                assert!(
                    (round.mean_bytes() - bytes).abs() < 0.05,
                    "{bits} bits, round {}",
                    round.number
                );
            }
            assert!(is_flagged(rounds[1].bits.p().unwrap()));
            assert!(!is_flagged(rounds[last - first].bits.p().unwrap()));
        }
    }
}
