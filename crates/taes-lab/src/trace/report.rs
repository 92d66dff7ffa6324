//! A trace as matrices, or as JSON.

use super::steps::{Round, Trace};
use super::writing::{row, spaced_hex, tweak_enters};
use crate::output::{direction, hex, line};
use serde_json::{Value, json};
use taes::Direction;
use taes_reference::{Block, Step};

pub fn text(trace: &Trace) -> String {
    let mut text = format!("{}\nInput:  {}\n", trace.title(), hex(trace.input));
    if let Some(tweak) = &trace.tweak {
        text += &format!("Tweak:  {}\n", hex(tweak));
    }
    for (number, round) in trace.rounds.iter().enumerate() {
        text += &format!("\nRound {number}, key {}\n", hex(round.key));
        if let Some((key, tweak)) = round.untweaked_key.zip(trace.tweak) {
            text += &tweak_enters(&key, &tweak);
        }
        // Each step keeps its column in every round, and the first round has room for the input.
        let mut columns = vec![Some(("Round key".to_string(), round.key))];
        let column = |step| Some((format!("{step:?}"), round.state_after(step)?));
        columns.extend(trace.columns().map(column));
        if number == 0 {
            columns[1] = Some(("Input".into(), trace.input));
        }
        text += &side_by_side(&columns);
    }
    text + &format!("\nOutput: {}\n", hex(trace.output))
}

fn side_by_side(columns: &[Option<(String, Block)>]) -> String {
    let across = |cell: &dyn Fn(&(String, Block)) -> String| {
        let cells = columns
            .iter()
            .map(|column| format!("  {:13}", column.as_ref().map(cell).unwrap_or_default()));
        line(cells.collect::<String>())
    };
    let rows = (0..4).map(|r| across(&|(_, state)| spaced_hex(row(state, r))));
    across(&|(name, _)| name.clone()) + &rows.collect::<String>()
}

pub fn json(trace: &Trace) -> Value {
    let step =
        |(step, state): &(Step, Block)| json!({ "step": json_name(*step), "state": hex(state) });
    let round = |(number, round): (usize, &Round)| {
        json!({
            "round": number,
            "round_key": hex(round.key),
            "tweak_enters": round.untweaked_key.is_some(),
            "steps": round.steps.iter().map(step).collect::<Value>(),
        })
    };
    let mut round_keys: Vec<_> = trace.rounds.iter().map(|round| hex(round.key)).collect();
    if trace.direction == Direction::Decrypt {
        round_keys.reverse();
    }
    json!({
        "bits": trace.key.bits(),
        "direction": direction(trace.direction),
        "tweak": trace.tweak.as_ref().map(hex),
        "input": hex(trace.input),
        "output": hex(trace.output),
        "round_keys": round_keys,
        "rounds": trace.rounds.iter().enumerate().map(round).collect::<Value>(),
    })
}

pub fn json_name(step: Step) -> &'static str {
    match step {
        Step::AddRoundKey => "add_round_key",
        Step::SubBytes => "sub_bytes",
        Step::ShiftRows => "shift_rows",
        Step::MixColumns => "mix_columns",
        Step::InvSubBytes => "inv_sub_bytes",
        Step::InvShiftRows => "inv_shift_rows",
        Step::InvMixColumns => "inv_mix_columns",
    }
}
