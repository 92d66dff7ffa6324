// The fields of these results are those of the command's JSON, which the help of `taes stat` and `taes trace` describes.

import * as module from "../../module/taes_web.js";
import { lend, load } from "../../src/module.js";

/** One call of the cipher, in hex as it was typed. */
export interface Call {
  key: string;
  block: string;
  tweak: string;
}

interface Trace {
  tweak: string;
  input: string;
  rounds: { round_key: string; tweak_enters: boolean; steps: { step: string; state: string }[] }[];
}

export interface Difference {
  xor: string;
  bits: number;
  bytes: number;
}

export interface Comparison {
  a: Trace;
  b: Trace;
  difference: { input: Difference; rounds: { round_key: Difference; steps: Difference[] }[] };
  /** A's and B's middle round key before the tweak was added. */
  untweaked: [Uint8Array, Uint8Array];
}

export async function compare(a: Call, b: Call, bits: number, decrypt: boolean): Promise<Comparison> {
  await load();
  const read = (call: Call, which: string): [Uint8Array, Uint8Array, Uint8Array] => [
    module.readHex(call.key, which, "key", bits / 8),
    module.readHex(call.block, which, "block", 16),
    module.readHex(call.tweak, which, "tweak", 16),
  ];
  const values = [read(a, "The"), read(b, "B’s")] as const;
  const [first, second] = [new module.Call(...values[0], decrypt), new module.Call(...values[1], decrypt)];
  const untweaked = [first.untweakedKey(), second.untweakedKey()];
  return { ...JSON.parse(first.compare(second)), untweaked } as Comparison;
}

export async function pictures(modes: string[], seed: string, bytes: Uint8Array): Promise<Uint8Array[]> {
  await load();
  return modes.map((mode) => module.encryptPicture(mode, seed, bytes));
}

export interface Histogram {
  samples: number;
  mean: number;
  std_dev: number;
  chi_square_p: number | null;
  flagged: boolean;
  histogram: number[];
  /** The counts that an ideal cipher gives on average. */
  expected: number[];
}

interface Experiment {
  bits: number;
  /** The round after which the cipher stops, if it does. */
  stop: number | undefined;
  keys: number;
  seed: string;
}

const FRAMES = 100;

/** Shows the histogram as it grows, and waits for each picture. */
export async function distances(
  { bits, stop, keys, seed }: Experiment,
  show: (histogram: Histogram, share: number) => unknown,
): Promise<void> {
  await load();
  await lend(new module.Distances(bits, stop, seed), async (measured) => {
    for (let done = 0; done < keys;) {
      const more = Math.min(Math.ceil(keys / FRAMES), keys - done);
      done += more;
      await show(JSON.parse(measured.add(more)) as Histogram, done / keys);
    }
  });
}

export interface Trial {
  guesses: number;
  searches: { tried: number; of: number }[];
  drawn_key: string;
  found_key: string | null;
  broken: boolean;
}

export async function attack(
  { cipher, given, seed }: { cipher: string; given: number; seed: string },
  show: (search: number, share: number) => unknown,
): Promise<Trial> {
  await load();
  let shown = 0;
  const step = (search: number, done: number, of: number): void => {
    if (performance.now() - shown < 100) return;
    shown = performance.now();
    show(search, done / of);
  };
  return JSON.parse(module.attack(cipher, given, seed, { step })) as Trial;
}
