import { TaesError } from "./error.js";

export type Bytes = Uint8Array<ArrayBuffer>;

export const EMPTY: Bytes = new Uint8Array();

export function join(pieces: Uint8Array[]): Bytes {
  const whole = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/** Unlike `instanceof`, this also knows an array from another frame. */
export function isBytes(value: unknown): value is Uint8Array {
  return Object.prototype.toString.call(value) === "[object Uint8Array]";
}

/** The module would take a string or an ArrayBuffer for zeros or for nothing, so all that goes to it passes here. */
export function checked(value: unknown, name: string): Uint8Array {
  if (isBytes(value)) return value;
  throw new TaesError("usage", `The ${name} must be a Uint8Array.`);
}

/** Lends `work` the bytes of `value`. If they were made from a string, they are then wiped. */
export function asBytes<T>(value: string | Uint8Array, name: string, work: (bytes: Uint8Array) => T): T {
  if (typeof value !== "string") return work(checked(value, name));
  const bytes = new TextEncoder().encode(value);
  try {
    return work(bytes);
  } finally {
    bytes.fill(0);
  }
}
