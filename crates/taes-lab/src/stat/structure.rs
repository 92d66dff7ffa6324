//! Three properties of T-AES that an ideal tweakable cipher lacks and that no avalanche test sees.
//!
//! Each is tried on the library's real output. XTS and HCTR2 are the controls, with sector numbers
//! as their tweaks. A further test tells those two apart: how much of a sector one bit changes.

use super::common::{Common, Report, count};
use crate::output;
use crate::plot::Bars;
use serde_json::{Value, json};
use taes::Direction::{Decrypt, Encrypt};
use taes::{Backend, Block};
use taes_reference::Step;
use taes_study::subject::{self, Random, after, reference};
use taes_study::tweakable::{Kind, Tweakable};
use taes_terminal::Error;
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
    /// One bit of a sector's plaintext changes this many blocks of its ciphertext.
    Reach(usize),
}

/// The blocks in a sector of 512 bytes.
const SECTOR: usize = 32;

impl Property {
    fn name(self) -> String {
        match self {
            Property::RelatedTweaks => "related_tweaks".into(),
            Property::ZeroSum(round) => format!("zero_sum_round_{round}"),
            Property::Overlap => "overlap".into(),
            Property::Reach(blocks) => format!("bit_changes_{blocks}_of_{SECTOR}_blocks"),
        }
    }

    fn label(self) -> String {
        match self {
            Property::RelatedTweaks => "D_b(E_a(P)) = D_a(E_b(P))".into(),
            Property::ZeroSum(round) => format!("zero sum after round {round}"),
            Property::Overlap => "tweak ranges overlap".into(),
            Property::Reach(blocks) => format!("a bit changes {blocks} of {SECTOR} blocks"),
        }
    }
}

/// A property, and for each kind of cipher the number of keys for which it held.
type Finding = (Property, [u32; Kind::ALL.len()]);

pub fn run(options: &Options) -> Result<(), Error> {
    let (common, keys) = (&options.common, options.keys);
    let mut random = common.begin()?;
    let findings = measure(common.bits, options.backend.get()?, keys, &mut random)?;

    let counts = |held: &[u32]| Vec::from_iter(held.iter().map(u32::to_string));
    let (bits, names) = (common.bits, Kind::ALL.map(Kind::name));
    let csv = |(property, held): &Finding| {
        format!("{},{keys},{}", property.name(), counts(held).join(","))
    };
    let line = |(property, held): &Finding| [vec![property.label()], counts(held)].concat();
    let object =
        |(property, held): &Finding| (property.name(), Value::from_iter(names.iter().zip(*held)));
    let percent = |held: u32| Some(100.0 * f64::from(held) / f64::from(keys));
    let bars = |(property, held): &Finding| (property.label(), held.map(percent).into());
    let labels = [&[""], &Kind::ALL.map(Kind::label)[..]].concat();
    let table = output::table(&labels, 1, &Vec::from_iter(findings.iter().map(line)));
    let header = format!("property,keys,{}", names.join(","));
    let report = Report {
        title: format!("T-AES-{bits}: structure that holds, of {keys} random keys"),
        csv: output::csv(&header, findings.iter().map(csv)),
        summary: format!(
            "{table}A zero sum is the XOR of one block's states under 256 aligned tweaks.\n\
             An ideal cipher for sectors has the last property, and each other for at most one key in 2^128."
        ),
        json: json!({ "keys": keys, "properties": findings.iter().map(object).collect::<Value>() }),
        panels: vec![Bars {
            axis: "% of keys".into(),
            longest: 100.0,
            series: Kind::ALL.map(Kind::role).into(),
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
    let last = subject::rounds(bits);
    let mut properties = vec![Property::RelatedTweaks];
    properties.extend((last / 2 + 1..=last).map(Property::ZeroSum));
    properties.push(Property::Overlap);
    properties.extend([1, SECTOR].map(Property::Reach));
    let mut findings = Vec::from_iter(properties.iter().map(|&each| (each, Kind::ALL.map(|_| 0))));
    for _ in 0..keys {
        let (a, b, block) = (random.block(), random.block(), random.block());
        for (column, kind) in Kind::ALL.into_iter().enumerate() {
            let cipher = Tweakable::new(kind, bits, backend, random)?;
            let cross = |first, second| {
                cipher.sector(Decrypt, second, cipher.sector(Encrypt, first, [block])?)
            };
            let (sums, reach) = (sums(&cipher, a)?, reach(&cipher, random)?);
            for (property, held) in &mut findings {
                held[column] += u32::from(match *property {
                    Property::RelatedTweaks => cross(&a, &b)? == cross(&b, &a)?,
                    Property::ZeroSum(round) => sums[round] == 0,
                    Property::Reach(blocks) => reach == blocks,
                    Property::Overlap => {
                        let second = cipher.sector(Encrypt, &a, [block; 2])?[1];
                        [second] == cipher.sector(Encrypt, &after(&a, 1), [block])?
                    }
                });
            }
        }
    }
    Ok(findings)
}

/// For each round after the middle one, the XOR of its states under the 256 tweaks that differ from
/// `tweak` only in the last byte. They are found by undoing the last rounds of each ciphertext, as
/// an attacker would on guessing their keys.
fn sums(cipher: &Tweakable, mut tweak: Block) -> Result<[u128; 15], Error> {
    let (plain, mut sums) = (reference(&cipher.key), [0; 15]);
    for last_byte in 0..=255 {
        tweak[15] = last_byte;
        let [output] = cipher.sector(Encrypt, &tweak, [[0; 16]])?;
        let output = cipher.unmasked(&tweak, output);
        sums[plain.rounds()] ^= u128::from_le_bytes(output);
        plain.decrypt_traced(output, |undone, step, state| {
            if step == Step::InvSubBytes {
                sums[plain.rounds() - undone] ^= u128::from_le_bytes(*state);
            }
        });
    }
    Ok(sums)
}

/// How many blocks of a random sector's ciphertext change with one random bit.
fn reach(cipher: &Tweakable, random: &mut Random) -> Result<usize, Error> {
    let (tweak, [block, bit, ..]) = (random.block(), random.block().map(usize::from));
    let mut sector = [(); SECTOR].map(|()| random.block());
    let before = cipher.sector(Encrypt, &tweak, sector)?;
    sector[block % SECTOR][bit / 8 % 16] ^= 1 << (bit % 8);
    let after = cipher.sector(Encrypt, &tweak, sector)?;
    Ok((0..SECTOR).filter(|&i| before[i] != after[i]).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEYS: u32 = 8;

    fn held(bits: usize, property: Property) -> [u32; 3] {
        let findings = measure(bits, Backend::auto(), KEYS, &mut Random::new("1")).unwrap();
        findings
            .iter()
            .find(|finding| finding.0 == property)
            .unwrap()
            .1
    }

    #[test]
    fn any_two_tweaks_are_related_in_taes_and_not_in_the_controls() {
        for bits in taes_terminal::values::KEY_BITS {
            assert_eq!(held(bits, Property::RelatedTweaks), [KEYS, 0, 0]);
        }
    }

    #[test]
    fn states_sum_to_zero_three_rounds_after_the_tweak_and_no_later() {
        for (bits, round) in [(128, 8), (192, 9), (256, 10)] {
            assert_eq!(held(bits, Property::ZeroSum(round)), [KEYS, 0, 0]);
            assert_eq!(held(bits, Property::ZeroSum(round + 1)), [0; 3]);
        }
    }

    #[test]
    fn tweak_ranges_overlap_in_taes_and_not_in_the_controls() {
        for bits in taes_terminal::values::KEY_BITS {
            assert_eq!(held(bits, Property::Overlap), [KEYS, 0, 0]);
        }
    }

    #[test]
    fn a_bit_changes_one_block_but_in_hctr2_the_whole_sector() {
        assert_eq!(held(128, Property::Reach(1)), [KEYS, KEYS, 0]);
        assert_eq!(held(128, Property::Reach(SECTOR)), [0, 0, KEYS]);
    }
}
