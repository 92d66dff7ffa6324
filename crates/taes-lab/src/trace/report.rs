//! A trace as matrices.

use super::writing::{row, spaced_hex, tweak_enters};
use crate::output::line;
use taes_reference::Block;
use taes_study::notation::hex;
use taes_study::trace::Trace;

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
