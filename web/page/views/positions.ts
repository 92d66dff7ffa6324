// A comparison as a list of the places where the view can stop.

import type { Comparison, Difference } from "../worker/study.js";

export interface Pair {
  a: string;
  b: string;
  difference: Difference;
}

export interface Position {
  round: number;
  title: string;
  what: string;
  state: Pair;
  key: Pair;
  /** Whether the tweak was added to this round's key, and whether this is the step that uses it. */
  hasTweakedKey: boolean;
  tweakEnters: boolean;
}

const STEPS: Record<string, [string, string]> = {
  sub_bytes: ["SubBytes", "Each byte is replaced through a fixed table."],
  shift_rows: ["ShiftRows", "The rows move left by 0, 1, 2 and 3 places."],
  mix_columns: ["MixColumns", "The four bytes of each column are mixed."],
  add_round_key: ["AddRoundKey", "The round key is XORed into the state."],
  inv_sub_bytes: ["InvSubBytes", "Each byte is replaced through the inverse table."],
  inv_shift_rows: ["InvShiftRows", "The rows move right by 0, 1, 2 and 3 places."],
  inv_mix_columns: ["InvMixColumns", "The mixing of each column is undone."],
};

export function positions({ a, b, difference }: Comparison): Position[] {
  const last = a.rounds.length - 1;
  const steps = a.rounds.flatMap((ours, round) => {
    const [theirs, apart] = [at(b.rounds, round), at(difference.rounds, round)];
    return ours.steps.map(({ step, state }, index): Position => {
      const [name, what] = STEPS[step] ?? [step, ""];
      const tweakEnters = ours.tweak_enters && step === "add_round_key";
      const isOutput = round === last && index === ours.steps.length - 1;
      return {
        round,
        title: `Round ${round} of ${last}: ${name}${tweakEnters ? ", with the tweak" : ""}`,
        what: isOutput ? `${what} This is the output.` : what,
        state: { a: state, b: at(theirs.steps, index).state, difference: at(apart.steps, index) },
        key: { a: ours.round_key, b: theirs.round_key, difference: apart.round_key },
        hasTweakedKey: ours.tweak_enters,
        tweakEnters,
      };
    });
  });
  const state = { a: a.input, b: b.input, difference: difference.input };
  const what = "The block fills the state, column by column.";
  return [{ ...at(steps, 0), title: "The input", what, state }, ...steps];
}

function at<T>(list: T[], index: number): T {
  const item = list[index];
  if (item === undefined) throw new Error("The two traces do not pair up.");
  return item;
}
