//! Traces as JSON, with the fields that `taes trace --help` lists.

use super::{Comparison, Pair, Round, RoundPair, Trace};
use crate::notation::{direction, hex};
use serde_json::{Value, json};
use taes::Direction;
use taes_reference::{Block, Step};

impl Trace {
    /// Every round key and state.
    pub fn json(&self) -> Value {
        let step = |(step, state): &(Step, Block)| json!({ "step": json_name(*step), "state": hex(state) });
        let round = |(number, round): (usize, &Round)| {
            json!({
                "round": number,
                "round_key": hex(round.key),
                "tweak_enters": round.untweaked_key.is_some(),
                "steps": round.steps.iter().map(step).collect::<Value>(),
            })
        };
        let mut round_keys: Vec<_> = self.rounds.iter().map(|round| hex(round.key)).collect();
        if self.direction == Direction::Decrypt {
            round_keys.reverse();
        }
        json!({
            "bits": self.key.bits(),
            "direction": direction(self.direction),
            "tweak": self.tweak.as_ref().map(hex),
            "input": hex(self.input),
            "output": hex(self.output),
            "round_keys": round_keys,
            "rounds": self.rounds.iter().enumerate().map(round).collect::<Value>(),
        })
    }
}

impl Comparison {
    /// Both traces, and their difference.
    pub fn json(&self) -> Value {
        let difference = |pair: Pair| json!({ "xor": hex(pair.xor()), "bits": pair.bits(), "bytes": pair.bytes() });
        let step = |(step, pair)| {
            let mut object = difference(pair);
            object["step"] = json_name(step).into();
            object
        };
        let round = |(number, round): (usize, &RoundPair)| {
            json!({
                "round": number,
                "round_key": difference(round.key),
                "steps": round.steps.iter().copied().map(step).collect::<Value>(),
            })
        };
        json!({
            "a": self.a.json(),
            "b": self.b.json(),
            "difference": {
                "input": difference(self.input()),
                "output": difference(self.output()),
                "rounds": self.rounds().iter().enumerate().map(round).collect::<Value>(),
            },
        })
    }
}

fn json_name(step: Step) -> &'static str {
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
