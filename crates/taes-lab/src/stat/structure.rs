//! Three properties of T-AES that an ideal tweakable cipher lacks and that no avalanche test sees.
//!
//! Each is tried on the library's real output, and on XTS with sector numbers for tweaks.

use super::common::{Common, Report, count};
use super::subject::{Random, after, difference, reference};
use crate::plot::Bars;
use crate::{Error, output};
use serde_json::{Value, json};
use taes::Direction::{Decrypt, Encrypt};
use taes::mode::{Mode, Taes, Xts};
use taes::{Aes, Backend, Block, Direction};
use taes_reference::{Cipher, Step};
use taes_terminal::values::BackendArg;

#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct Options {
    /// Random keys to try
    #[arg(long, value_name = "N", default_value = "200", value_parser = count)]
    keys: u32,

    #[command(flatten)]
    backend: BackendArg,

    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Property {
    /// `D_b(E_a(P)) == D_a(E_b(P))`.
    RelatedTweaks,
    /// Over 256 aligned tweaks, a zero block's states at the end of this round XOR to zero.
    ZeroSum(usize),
    /// Block 1 under tweak `t` is block 0 under `t + 1`.
    Overlap,
}

impl Property {
    fn name(self) -> String {
        match self {
            Property::RelatedTweaks => "related_tweaks".into(),
            Property::ZeroSum(round) => format!("zero_sum_round_{round}"),
            Property::Overlap => "overlap".into(),
        }
    }

    fn label(self) -> String {
        match self {
            Property::RelatedTweaks => "D_b(E_a(P)) = D_a(E_b(P))".into(),
            Property::ZeroSum(round) => format!("zero sum after round {round}"),
            Property::Overlap => "tweak ranges overlap".into(),
        }
    }
}

/// A property, and the number of keys for which it held in T-AES and in XTS.
type Finding = (Property, [u32; 2]);

pub fn run(options: &Options) -> Result<(), Error> {
    let (common, keys) = (&options.common, options.keys);
    let mut random = common.begin()?;
    let findings = measure(common.bits, options.backend.get()?, keys, &mut random)?;

    let csv =
        |(property, [taes, xts]): &Finding| format!("{},{keys},{taes},{xts}\n", property.name());
    let line = |(property, [taes, xts]): &Finding| {
        vec![property.label(), taes.to_string(), xts.to_string()]
    };
    let object =
        |(property, [taes, xts]): &Finding| (property.name(), json!({ "taes": taes, "xts": xts }));
    let bars = |(property, held): &Finding| {
        (
            property.label(),
            held.map(|held| Some(100.0 * f64::from(held) / f64::from(keys)))
                .into(),
        )
    };
    let table = output::table(
        &["", "T-AES", "XTS"],
        1,
        &findings.iter().map(line).collect::<Vec<_>>(),
    );
    let report = Report {
        title: format!(
            "T-AES-{}: structure that holds, of {keys} random keys",
            common.bits
        ),
        csv: format!(
            "property,keys,taes,xts\n{}",
            findings.iter().map(csv).collect::<String>()
        ),
        summary: format!(
            "{table}A zero sum is the XOR of one block's states under 256 aligned tweaks.\n\
             By chance, each property holds for one key in 2^128."
        ),
        json: json!({ "keys": keys, "properties": findings.iter().map(object).collect::<Value>() }),
        panels: vec![Bars {
            axis: "% of keys".into(),
            longest: 100.0,
            series: vec!["T-AES".into(), "XTS, the control".into()],
            groups: findings.iter().map(bars).collect(),
        }],
    };
    common.publish(report, &random)
}

fn measure(
    bits: usize,
    backend: Backend,
    keys: u32,
    random: &mut Random,
) -> Result<Vec<Finding>, Error> {
    let last = crate::rounds(bits);
    let properties = [Property::RelatedTweaks]
        .into_iter()
        .chain((last / 2 + 1..=last).map(Property::ZeroSum))
        .chain([Property::Overlap]);
    let mut findings: Vec<Finding> = properties.map(|property| (property, [0; 2])).collect();
    // XTS has no 192-bit form.
    let xts_bits = bits.next_power_of_two();
    for _ in 0..keys {
        let taes = (random.key(bits), None);
        let xts = (random.key(xts_bits), Some(random.key(xts_bits)));
        let (a, b, block) = (random.block(), random.block(), random.block());
        for (column, (key, tweak_key)) in [taes, xts].into_iter().enumerate() {
            let cipher = Tweakable {
                aes: Aes::with_backend(&key, backend)?,
                tweak_key: tweak_key
                    .map(|key| Aes::with_backend(&key, backend))
                    .transpose()?,
            };
            let sums = cipher.sums(&reference(&key), a)?;
            for (property, held) in &mut findings {
                held[column] += u32::from(match *property {
                    Property::RelatedTweaks => {
                        cipher.cross(&a, &b, block)? == cipher.cross(&b, &a, block)?
                    }
                    Property::ZeroSum(round) => sums[round] == 0,
                    Property::Overlap => {
                        let second = cipher.apply(Encrypt, &a, [block; 2])?[1];
                        [second] == cipher.apply(Encrypt, &after(&a, 1), [block])?
                    }
                });
            }
        }
    }
    Ok(findings)
}

/// T-AES, or XTS if it has a tweak key.
struct Tweakable {
    aes: Aes,
    tweak_key: Option<Aes>,
}

impl Tweakable {
    fn apply<const N: usize>(
        &self,
        direction: Direction,
        tweak: &Block,
        mut blocks: [Block; N],
    ) -> Result<[Block; N], Error> {
        let data = blocks.as_flattened_mut().into();
        match &self.tweak_key {
            None => Taes::new(&self.aes, tweak).apply(direction, data)?,
            Some(tweak_key) => {
                let mut xts = Xts::new(&self.aes, tweak_key, 16 * N)?;
                xts.seek(u128::from_be_bytes(*tweak));
                xts.apply(direction, data)?;
            }
        }
        Ok(blocks)
    }

    /// Encrypts under one tweak and decrypts under another.
    fn cross(&self, first: &Block, second: &Block, block: Block) -> Result<[Block; 1], Error> {
        self.apply(Decrypt, second, self.apply(Encrypt, first, [block])?)
    }

    /// For each round after the middle one, the XOR of its states over the window around `tweak`.
    /// They are found by undoing the last rounds of each ciphertext, as an attacker would on
    /// guessing their keys.
    fn sums(&self, plain: &Cipher, mut tweak: Block) -> Result<[u128; 15], Error> {
        let mut sums = [0; 15];
        for last_byte in 0..=255 {
            tweak[15] = last_byte;
            let [mut output] = self.apply(Encrypt, &tweak, [[0; 16]])?;
            if let Some(tweak_key) = &self.tweak_key {
                let mut mask = u128::from_be_bytes(tweak).to_le_bytes();
                tweak_key.encrypt_block(&mut mask);
                output = difference(&output, &mask).to_le_bytes();
            }
            sums[plain.rounds()] ^= u128::from_le_bytes(output);
            plain.decrypt_traced(output, |undone, step, state| {
                if step == Step::InvSubBytes {
                    sums[plain.rounds() - undone] ^= u128::from_le_bytes(*state);
                }
            });
        }
        Ok(sums)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEYS: u32 = 8;

    fn held(bits: usize, property: Property) -> [u32; 2] {
        let findings = measure(bits, Backend::auto(), KEYS, &mut Random::new("1")).unwrap();
        findings
            .iter()
            .find(|finding| finding.0 == property)
            .unwrap()
            .1
    }

    #[test]
    fn any_two_tweaks_are_related_in_taes_and_not_in_xts() {
        for bits in taes_terminal::values::KEY_BITS {
            assert_eq!(held(bits, Property::RelatedTweaks), [KEYS, 0]);
        }
    }

    #[test]
    fn states_sum_to_zero_three_rounds_after_the_tweak_and_no_later() {
        for (bits, round) in [(128, 8), (192, 9), (256, 10)] {
            assert_eq!(held(bits, Property::ZeroSum(round)), [KEYS, 0]);
            assert_eq!(held(bits, Property::ZeroSum(round + 1)), [0, 0]);
        }
    }

    #[test]
    fn tweak_ranges_overlap_in_taes_and_not_in_xts() {
        for bits in taes_terminal::values::KEY_BITS {
            assert_eq!(held(bits, Property::Overlap), [KEYS, 0]);
        }
    }
}
