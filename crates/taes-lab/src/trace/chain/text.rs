//! A chain as a worked calculation: each value under its name and its formula.

use super::links::{Chain, Link, Mode};
use crate::output::line;
use crate::trace::writing::spaced_hex;
use taes::Direction::{Decrypt, Encrypt};
use taes_study::notation::{direction, hex};
use taes_terminal::{counted, escape};

/// With `is_text`, the plaintext is also shown as characters.
pub fn report(chain: &Chain, is_text: bool) -> String {
    let message = chain.message();
    let plaintext = match str::from_utf8(&message) {
        Ok(words) if is_text => field("Text:", &format!("\"{words}\"")),
        _ => String::new(),
    } + &field("Plaintext:", &hex(&message));
    let ciphertext = field("Ciphertext:", &hex(chain.ciphertext()));
    let (given, result) = match chain.direction {
        Encrypt => (plaintext, ciphertext),
        Decrypt => (ciphertext, plaintext),
    };

    let mut text = format!(
        "AES-{}-{} {}ion of {}\n",
        chain.key.bits(),
        chain.mode.name(),
        direction(chain.direction),
        counted(chain.links.len(), "block")
    );
    text += &field("Key:", &hex(&chain.key.bytes));
    text += &field("IV:", &hex(chain.iv));
    text += &format!("{given}\n{}\n", rule(chain));

    let mut pieces = message.chunks(16).filter(|_| is_text);
    for (number, link) in (1..).zip(&chain.links) {
        text += &format!("\nBlock {number}\n");
        text += &one_block(chain, number, link, pieces.next());
    }
    if chain.padding > 0 {
        text += &format!(
            "  * It ends in {} of PKCS#7 padding, whose value is that count.\n",
            counted(chain.padding, "byte")
        );
    } else if !message.len().is_multiple_of(16) {
        text += &format!(
            "  * It is short, and uses {} of the keystream. Nothing is padded.\n",
            counted(message.len() % 16, "byte")
        );
    }
    text + "\n" + &result
}

fn rule(chain: &Chain) -> &'static str {
    match (chain.mode, chain.direction) {
        (Mode::Cbc, Encrypt) => {
            "Each block is XORed with the ciphertext before it, and then encrypted."
        }
        (Mode::Cbc, Decrypt) => {
            "Each block is decrypted, and then XORed with the ciphertext before it."
        }
        (Mode::Cfb, _) => "Each block is XORed with the encryption of the ciphertext before it.",
        (Mode::Ofb, _) => "Each block is XORed with the encryption of the keystream before it.",
        (Mode::Ctr, _) => "Each block is XORed with the encryption of a counter.",
    }
}

/// Block `j`'s values, in the order of computation. P, I, O and C are the standard's letters.
fn one_block(chain: &Chain, j: usize, link: &Link, characters: Option<&[u8]>) -> String {
    let carried = match (chain.mode, j - 1) {
        (_, 0) => "IV".into(),
        (Mode::Cbc | Mode::Cfb, before) => format!("C{before}"),
        (Mode::Ofb, before) => format!("O{before}"),
        (Mode::Ctr, before) => format!("I{before} + 1"),
    };
    let plaintext = |formula| {
        let characters = characters.map(|bytes| columns("", "as text", &spaced_text(bytes)));
        value("Plaintext", formula, &link.plaintext) + &characters.unwrap_or_default()
    };
    let ciphertext = |formula| value("Ciphertext", formula, &link.ciphertext);
    let previous = || match chain.links[..j - 1].last() {
        Some(before) => value("Chained", carried.clone(), &before.ciphertext),
        None => value("Chained", carried.clone(), &chain.iv),
    };
    let keystream = || {
        let name = match chain.mode {
            Mode::Ctr => "Counter",
            _ => "Chained",
        };
        value(name, format!("I{j} = {carried}"), &link.input)
            + &value("Keystream", format!("O{j} = AES(I{j})"), &link.output)
    };
    match (chain.mode, chain.direction) {
        (Mode::Cbc, Encrypt) => vec![
            plaintext(format!("P{j}")),
            previous(),
            value(
                "AES input",
                format!("I{j} = P{j} xor {carried}"),
                &link.input,
            ),
            ciphertext(format!("C{j} = AES(I{j})")),
        ],
        (Mode::Cbc, Decrypt) => vec![
            ciphertext(format!("C{j}")),
            value("AES output", format!("O{j} = AES^-1(C{j})"), &link.output),
            previous(),
            plaintext(format!("P{j} = O{j} xor {carried}")),
        ],
        (_, Encrypt) => vec![
            keystream(),
            plaintext(format!("P{j}")),
            ciphertext(format!("C{j} = P{j} xor O{j}")),
        ],
        (_, Decrypt) => vec![
            keystream(),
            ciphertext(format!("C{j}")),
            plaintext(format!("P{j} = C{j} xor O{j}")),
        ],
    }
    .concat()
}

fn value(name: &str, formula: String, bytes: &[u8]) -> String {
    columns(name, &formula, &spaced_hex(bytes))
}

fn columns(name: &str, formula: &str, cells: &str) -> String {
    line(format!("  {name:12}{formula:19}{cells}"))
}

/// A character under each byte's hex. Only ASCII is shown: a block may end inside a longer character.
fn spaced_text(bytes: &[u8]) -> String {
    let cell = |&byte: &u8| match byte {
        b' '..=b'~' => format!(" {}", char::from(byte)),
        b'\t' | b'\n' | b'\r' => byte.escape_ascii().to_string(),
        _ => "..".into(),
    };
    Vec::from_iter(bytes.iter().map(cell)).join(" ")
}

/// A labelled value, escaped, on as many lines as it needs. A line holds two blocks of hex.
fn field(label: &str, value: &str) -> String {
    let (mut text, mut used) = (format!("{label:12}"), 0);
    for shown in value.chars().map(escape) {
        // No character is wider on a terminal than it is long in UTF-8.
        if used + shown.len() > 64 {
            text += &format!("\n{:12}", "");
            used = 0;
        }
        text += &shown;
        used += shown.len();
    }
    line(text)
}
