import { classicHash, TaesMessage } from "../module/taes_web.js";
import { asBytes, type Bytes, checked } from "./bytes.js";
import { convert, type Pieces, type Result } from "./convert.js";
import { TaesError } from "./error.js";
import type { Input } from "./input.js";
import { load } from "./module.js";
import { refuseUnknown } from "./options.js";
import type { Data } from "./source.js";

export interface TaesOptions {
  /** 16, 24 or 32 bytes. */
  key: Uint8Array;
  /** 16 bytes. With `null` there is none, which is ECB with stealing. */
  tweak: Uint8Array | null;
  /** Whether every block has the same tweak, instead of the next. */
  fixedTweak?: boolean;
  /** The order of the last two pieces of a message that ends in a partial block. The default is "cs2". */
  stealing?: "cs1" | "cs2";
}

const PIECE = 1 << 16;

/** Encrypts in the T-AES mode, **which is for study**: it is broken with 128-bit keys, and notices no change. */
export function taesEncrypt<D extends Data>(data: D, options: TaesOptions): Promise<Result<D>> {
  return convert(data, options, (input, copy) => pieces(input, begin(copy, false)));
}

/** Decrypts in the T-AES mode. A wrong key gives garbage, not an error. */
export function taesDecrypt<D extends Data>(data: D, options: TaesOptions): Promise<Result<D>> {
  return convert(data, options, (input, copy) => pieces(input, begin(copy, true)));
}

/** The classic programs' key for a password. Their tweak is the 128-bit key of a second password. */
export async function classicKey(password: string, bits: 128 | 192 | 256): Promise<Bytes> {
  if (![128, 192, 256].includes(bits)) throw new TaesError("usage", "A key has 128, 192 or 256 bits.");
  await load();
  const hash = asBytes(password, "password", classicHash);
  const key = hash.slice(0, bits / 8);
  hash.fill(0);
  return key;
}

function begin(options: TaesOptions, decrypt: boolean): TaesMessage {
  refuseUnknown(options, ["key", "tweak", "fixedTweak", "stealing"]);
  const { key, tweak, fixedTweak = false, stealing = "cs2" } = options;
  if (!["cs1", "cs2"].includes(stealing)) throw new TaesError("usage", 'Stealing is "cs1" or "cs2".');
  if (typeof fixedTweak !== "boolean") throw new TaesError("usage", "The option fixedTweak is true or false.");
  const start = tweak === null ? null : checked(tweak, "tweak, unless it is null,");
  return new TaesMessage(checked(key, "key"), start, fixedTweak, stealing === "cs1", decrypt);
}

async function* pieces(input: Input, message: TaesMessage): Pieces {
  try {
    for await (const { piece } of input.pieces(PIECE)) yield message.update(piece) as Bytes;
    yield message.finish() as Bytes;
  } finally {
    message.free();
  }
}
