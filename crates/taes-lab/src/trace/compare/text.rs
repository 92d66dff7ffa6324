//! A comparison as matrices, each pair beside a map of the bits that differ.

use crate::output::{line, table};
use crate::trace::writing::{row, spaced_hex};
use taes_reference::Step;
use taes_study::notation::hex;
use taes_study::trace::{Comparison, Pair, RoundPair};
use taes_terminal::counted;

pub fn report(both: &Comparison) -> String {
    let Comparison { a, b } = both;
    let mut text = line(both.title());
    text += &input("Key", &a.key.bytes, &b.key.bytes);
    text += &input("Input", &a.input, &b.input);
    if let Some(tweak) = b.tweak {
        // Plain AES is T-AES with a tweak of zero.
        text += &input("Tweak", &a.tweak.unwrap_or_default(), &tweak);
    }

    let rounds = both.rounds();
    for (number, round) in rounds.iter().enumerate() {
        text += "\n";
        text += &one_round(number, round, (number == 0).then(|| both.input()));
    }

    text += "\nBits that differ after each step, of 128. Two random blocks differ in about 64.\n";
    text += &summary(&rounds, &Vec::from_iter(both.a.columns()));
    let output = both.output();
    text + &format!(
        "\nOutput A: {}\nOutput B: {}\nThey differ in {} and {}.\n",
        hex(output.0),
        hex(output.1),
        counted(output.bits(), "bit"),
        counted(output.bytes(), "byte")
    )
}

/// One line if A and B share the input. Otherwise a line each, with marks under the digits that differ.
fn input(name: &str, a: &[u8], b: &[u8]) -> String {
    let labelled = |label: String, value: &str| line(format!("{label:10}{value}"));
    let (a, b) = (hex(a), hex(b));
    if a == b {
        return labelled(format!("{name}:"), &a);
    }
    let mark = |(a, b)| if a == b { ' ' } else { '^' };
    let marks: String = a.chars().zip(b.chars()).map(mark).collect();
    labelled(format!("{name} A:"), &a)
        + &labelled(format!("{name} B:"), &b)
        + &labelled(String::new(), &marks)
}

fn one_round(number: usize, round: &RoundPair, input: Option<Pair>) -> String {
    let mut shown = Vec::from_iter(input.map(|pair| ("Input".to_string(), pair)));
    for &(step, pair) in &round.steps {
        // A round key that both share adds nothing to the difference.
        if step == Step::AddRoundKey && round.key.differs() {
            shown.push(("Round key".into(), round.key));
        }
        shown.push((format!("{step:?}"), pair));
    }

    let title = format!("Round {number}");
    if !shown.iter().any(|(_, pair)| pair.differs()) {
        let state = shown.last().map(|(_, pair)| hex(pair.0));
        return line(format!(
            "{title:17}No difference. Both end in {}",
            state.unwrap_or_default()
        ));
    }
    let mut text = columns(&title, "A", "B", "Bits that differ");
    if round.tweak_enters {
        text += "  * The tweak enters this round's key.\n";
    }
    let steps = shown.iter().map(|(name, pair)| matrices(name, *pair));
    text + &Vec::from_iter(steps).join("\n")
}

fn matrices(name: &str, pair: Pair) -> String {
    let labels = [
        format!("  {name}"),
        format!("    {}", counted(pair.bits(), "bit")),
        format!("    {}", counted(pair.bytes(), "byte")),
        String::new(),
    ];
    let bits = |byte: u8| format!("{byte:08b}").replace('0', ".").replace('1', "#");
    let one_row = |(r, label): (usize, &String)| {
        let [a, b] = [pair.0, pair.1].map(|state| spaced_hex(row(&state, r)));
        columns(label, &a, &b, &row(&pair.xor(), r).map(bits).join(" "))
    };
    labels.iter().enumerate().map(one_row).collect()
}

fn columns(label: &str, a: &str, b: &str, bits: &str) -> String {
    line(format!("{label:17}{a:14}{b:14}{bits}"))
}

fn summary(rounds: &[RoundPair], steps: &[Step]) -> String {
    let mut header = vec!["Round".to_string()];
    header.extend(steps.iter().map(|step| format!("{step:?}")));
    let counts = |(number, round): (usize, &RoundPair)| {
        let after = |wanted: &Step| {
            let found = round.steps.iter().find(|(step, _)| step == wanted);
            found.map_or(String::new(), |(_, pair)| pair.bits().to_string())
        };
        let mut cells = vec![number.to_string()];
        cells.extend(steps.iter().map(after));
        cells
    };
    let rows = Vec::from_iter(rounds.iter().enumerate().map(counts));
    table(&header, 0, &rows)
}
