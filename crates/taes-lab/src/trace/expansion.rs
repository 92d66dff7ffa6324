//! `taes trace expansion`: the key schedule word by word, as in FIPS 197's appendix A.

use super::options::{TextOutput, key, optional_block};
use super::writing::tweak_enters;
use crate::output::line;
use serde_json::{Value, json};
use taes_reference::{Block, KeyWord};
use taes_study::notation::hex;
use taes_study::trace::Key;
use taes_terminal::Error;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// The key: 16, 24 or 32 bytes
    #[arg(long, value_name = "HEX")]
    key: String,

    /// Show where this T-AES tweak enters: 16 bytes
    #[arg(long, value_name = "HEX")]
    tweak: Option<String>,

    #[command(flatten)]
    output: TextOutput,
}

pub fn run(options: &Options) -> Result<(), Error> {
    let key = key("--key", &options.key)?;
    let tweak = optional_block("--tweak", &options.tweak)?;
    options
        .output
        .publish(&text(&key, tweak), &json(&key, tweak))
}

/// The columns of the standard's tables, by their names in JSON.
const FIELDS: [&str; 7] = [
    "temp",
    "after_rot_word",
    "after_sub_word",
    "rcon",
    "after_rcon",
    "earlier",
    "word",
];

type Row = [Option<[u8; 4]>; FIELDS.len()];

/// A row for each word of the schedule, the key's own included.
fn rows(key: &Key) -> Vec<Row> {
    let given = |&word| [None, None, None, None, None, None, Some(word)];
    let made = |row: &KeyWord| {
        [
            Some(row.temp),
            row.after_rot_word,
            row.after_sub_word,
            row.rcon,
            row.after_rcon,
            Some(row.earlier),
            Some(row.word),
        ]
    };
    let own = key.bytes.as_chunks().0.iter().map(given);
    own.chain(key.expansion.iter().map(made)).collect()
}

fn text(key: &Key, tweak: Option<Block>) -> String {
    let (nk, cipher) = (key.bytes.len() / 4, &key.cipher);
    let name = if tweak.is_some() { "T-AES" } else { "AES" };
    let mut text = format!("{name}-{} key expansion\n", key.bits());
    text += &format!("Key:    {}\n", hex(&key.bytes));
    if let Some(tweak) = tweak {
        text += &format!("Tweak:  {}\n", hex(tweak));
    }
    text += &format!(
        "\nThe key gives the first {nk} words. Each later word is w[i] = w[i-1] xor w[i-{nk}].\n\
         Where {nk} divides i, w[i-1] first goes through RotWord, SubWord and xor Rcon.\n"
    );
    if nk == 8 {
        text += "Halfway between those, it goes through SubWord alone.\n";
    }

    let earlier = format!("w[i-{nk}]");
    let names = [
        "w[i-1]", "RotWord", "SubWord", "Rcon", "xor Rcon", &earlier, "w[i]",
    ];
    for (round, words) in rows(key).chunks(4).enumerate() {
        let round_key = &cipher.round_keys()[round];
        text += &format!("\nRound key {round}: {}\n", hex(round_key));
        let heading = |column: usize| {
            let is_used = words.iter().any(|row| row[column].is_some());
            is_used.then(|| names[column].into())
        };
        text += &columns("i", std::array::from_fn(heading));
        for (i, row) in (4 * round..).zip(words) {
            text += &columns(&i.to_string(), row.map(|word| word.map(hex)));
        }
        if let Some(tweak) = tweak.filter(|_| round == cipher.rounds() / 2) {
            let sum = hex(cipher.tweaked(&tweak).round_keys()[round]);
            text += &tweak_enters(round_key, &tweak);
            text += &format!("{:25}= {sum}\n", "");
            text += "    The cipher uses this sum. The expansion goes on without the tweak.\n";
        }
    }
    text
}

fn columns(first: &str, cells: [Option<String>; FIELDS.len()]) -> String {
    let cells = cells.map(|cell| format!("  {:8}", cell.unwrap_or_default()));
    line(format!("{first:>4}{}", cells.concat()))
}

fn json(key: &Key, tweak: Option<Block>) -> Value {
    let word = |(i, row): (usize, Row)| {
        let mut word = json!({ "i": i });
        for (field, value) in FIELDS.into_iter().zip(row) {
            word[field] = value.map(hex).into();
        }
        word
    };
    let tweaked = key.cipher.tweaked(&tweak.unwrap_or_default());
    json!({
        "bits": key.bits(),
        "key": hex(&key.bytes),
        "tweak": tweak.map(hex),
        "tweak_round": tweak.map(|_| tweaked.rounds() / 2),
        "words": rows(key).into_iter().enumerate().map(word).collect::<Value>(),
        "round_keys": tweaked.round_keys().iter().map(hex).collect::<Value>(),
    })
}
