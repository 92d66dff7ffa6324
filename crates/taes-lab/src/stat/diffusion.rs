//! How far a small change of one input has spread, from the round where it enters to the output.

use super::common::{Common, Report, count, verdict};
use super::flip::{Input, flipped};
use crate::output;
use crate::plot::{Curves, Series};
use serde_json::{Value, json};
use taes::Block;
use taes_study::histogram::{Histogram, is_flagged};
use taes_study::subject::{self, Random, after, difference, reference, states};
use taes_terminal::Error;

#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Options {
    /// The input to follow: the tweak takes 255 steps of one, and the others have each bit flipped
    #[arg(long, value_name = "INPUT", default_value = "tweak")]
    flip: Input,

    /// Random keys, each with a random block and tweak
    #[arg(long, value_name = "N", default_value = "2000", value_parser = count)]
    keys: u32,

    #[command(flatten)]
    common: Common,
}

/// The differences at the end of one round.
struct Round {
    number: usize,
    bits: Histogram,
    bytes: u64,
}

impl Round {
    fn add(&mut self, changed: u128) {
        self.bits.add(changed);
        let bytes = changed.to_le_bytes();
        self.bytes += bytes.iter().filter(|&&byte| byte != 0).count() as u64;
    }

    fn mean_bytes(&self) -> f64 {
        self.bytes as f64 / self.bits.samples() as f64
    }
}

pub fn run(options: &Options) -> Result<(), Error> {
    let common = &options.common;
    let mut random = common.begin()?;
    let rounds = measure(common.bits, options.flip, options.keys, &mut random);
    let input = options.flip.name();

    let csv = |round: &Round| {
        let p = round.bits.p().map(|p| format!("{p:e}")).unwrap_or_default();
        let (bits, bytes) = (round.bits.mean(), round.mean_bytes());
        format!("{},{bits},{bytes},{p}", round.number)
    };
    let line = |round: &Round| {
        let means = [round.bits.mean(), round.mean_bytes()];
        let [bits, bytes] = means.map(|mean| format!("{mean:7.3}"));
        vec![
            round.number.to_string(),
            bits,
            bytes,
            verdict(round.bits.p()),
        ]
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
    let mut json = json!({ "samples": rounds[0].bits.samples(), "rounds": rounds.iter().map(object).collect::<Value>() });
    let change = if options.flip == Input::Tweak {
        "under consecutive tweaks".into()
    } else {
        json["flip"] = input.clone().into();
        format!("when a {input} bit flips")
    };
    let (bits, lines) = (common.bits, rounds.iter().map(csv));
    let report = Report {
        title: format!("T-AES-{bits}: what differs {change}, round by round"),
        csv: output::csv("round,mean_bits,mean_bytes,chi_square_p", lines),
        summary: format!("{table}Two random blocks differ in 64 bits and {RANDOM_BYTES} bytes."),
        json,
        panels: vec![picture(&input, &rounds)],
    };
    common.publish(report, &random)
}

const RANDOM_BYTES: f64 = 16.0 * 255.0 / 256.0;

fn measure(bits: usize, input: Input, keys: u32, random: &mut Random) -> Vec<Round> {
    let last = subject::rounds(bits);
    let round = |number| Round {
        number,
        bits: Histogram::EMPTY,
        bytes: 0,
    };
    let first = if input == Input::Tweak { last / 2 } else { 0 };
    let mut rounds: Vec<_> = (first..=last).map(round).collect();
    let mut compare = |a: &[Block], b: &[Block]| {
        for round in &mut rounds {
            round.add(difference(&a[round.number], &b[round.number]));
        }
    };
    for _ in 0..keys {
        let (key, block, tweak) = (random.key(bits), random.block(), random.block());
        let plain = reference(&key);
        let cipher = plain.tweaked(&tweak);
        let mut base = states(&cipher, block);
        match input {
            Input::Tweak => {
                for step in 1..256 {
                    let next = states(&plain.tweaked(&after(&tweak, step)), block);
                    compare(&base, &next);
                    base = next;
                }
            }
            Input::Key => {
                for bit in 0..bits {
                    let other = reference(&flipped(key.clone(), bit)).tweaked(&tweak);
                    compare(&base, &states(&other, block));
                }
            }
            Input::Plaintext => {
                for bit in 0..128 {
                    compare(&base, &states(&cipher, flipped(block, bit)));
                }
            }
        }
    }
    rounds
}

fn picture(input: &str, rounds: &[Round]) -> Curves {
    let series = |label: &str, percent: fn(&Round) -> f64| {
        let point = |round: &Round| (round.number as f64, percent(round));
        let (label, points) = (label.into(), rounds.iter().map(point).collect());
        Series { label, points }
    };
    let bits = |round: &Round| round.bits.mean() / 1.28;
    let bytes = |round: &Round| round.mean_bytes() / 0.16;
    let first = rounds[0].number;
    Curves {
        x_axis: format!("end of round (the {input} enters in round {first})"),
        x_label: |round| format!("{round:.0}"),
        y_axis: "% that differ".into(),
        highest: 100.0,
        columns: None,
        series: vec![
            series("bits (random blocks: 50%)", bits),
            series("bytes (random blocks: 99.6%)", bytes),
        ],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_byte_becomes_four_and_then_sixteen() {
        for (bits, first, last) in [(128, 5, 10), (192, 6, 12), (256, 7, 14)] {
            let rounds = measure(bits, Input::Tweak, 40, &mut Random::new("1"));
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

    #[test]
    fn a_plaintext_bit_fills_the_state_in_two_rounds() {
        for bits in [128, 192, 256] {
            let rounds = measure(bits, Input::Plaintext, 40, &mut Random::new("1"));
            assert_eq!(rounds.len(), subject::rounds(bits) + 1);
            assert_eq!(rounds[0].bits.counts[1], 40 * 128);
            // MixColumns makes four bytes of one, without exception.
            let bytes = Vec::from_iter(rounds[..3].iter().map(Round::mean_bytes));
            assert_eq!(bytes, [1.0, 4.0, 16.0]);
            assert!(!is_flagged(rounds[4].bits.p().unwrap()));
        }
    }

    #[test]
    fn only_the_first_128_bits_of_a_key_reach_round_zero() {
        for bits in [128, 192, 256] {
            let rounds = measure(bits, Input::Key, 20, &mut Random::new("1"));
            assert_eq!(
                rounds[0].bits.counts[..2],
                [20 * (bits as u64 - 128), 20 * 128]
            );
            assert_eq!(rounds[1].bits.counts[0], 0);
            assert!(is_flagged(rounds[1].bits.p().unwrap()));
            assert!(!is_flagged(rounds[subject::rounds(bits)].bits.p().unwrap()));
        }
    }
}
