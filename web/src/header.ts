// The start of a sealed file, which may be armored.

import { Armor } from "../module/taes_web.js";
import { Input } from "./input.js";

const PIECE = 1 << 16;

/** The sealed file that `input` is, or holds as text. */
export async function unarmored(input: Input): Promise<Input> {
  const armor = Armor.on(await input.peek(Armor.head()));
  return armor ? new Input(decoded(armor, input)) : input;
}

async function* decoded(armor: Armor, text: Input): AsyncGenerator<Uint8Array> {
  try {
    for await (const { piece, last } of text.pieces(PIECE)) yield armor.decode(piece, last);
  } finally {
    armor.free();
  }
}

/** Shows `read` ever more of the start of `input`, until it answers. It refuses a header past the format's limit. */
export async function readHeader<T>(
  input: Input,
  read: (head: Uint8Array, isAll: boolean) => T | undefined,
): Promise<T> {
  for (let count = Armor.head(); ; count *= 4) {
    const head = await input.peek(count);
    const answer = read(head, head.length < count);
    if (answer !== undefined) return answer;
  }
}
