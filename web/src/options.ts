import { isBytes } from "./bytes.js";
import { TaesError } from "./error.js";

interface Options {
  password?: string;
  /** 32 random bytes. */
  key?: Uint8Array;
  /** The contents of a file from `taes keygen`. */
  keyFile?: string | Uint8Array;
  /** Bytes that the file does not hold, such as its record's name, and without which it does not open. */
  context?: string | Uint8Array;
}

/** The file opens with any one of the secrets that are given. */
export interface SealOptions extends Options {
  /** Public keys of age or SSH, as a list or one to a line. */
  recipients?: string | string[];
  /** Hears that only some of the public keys are post-quantum. By default, the console does. */
  onWarning?: (message: string) => void;
}

/** One of the secrets that are given must fit. */
export interface OpenOptions extends Options {
  /** The contents of an age identity file, or an SSH private key. */
  identity?: string | Uint8Array;
  /** What unlocks the identity, if it is locked. */
  passphrase?: string;
}

/** A misspelt or missing option could leave out a reader or a tweak, so it is refused. */
export function refuseUnknown(options: unknown, known: string[]): void {
  const names = typeof options === "object" && options !== null ? Object.keys(options) : undefined;
  const unknown = names?.find((name) => !known.includes(name));
  if (names && unknown === undefined) return;
  // What is in place of the options may be a secret, and so may the numbered "names" of an array.
  const what = unknown && /^\D/.test(unknown) ? `There is no option "${unknown}".` : "The options must be an object.";
  throw new TaesError("usage", `${what} They are ${known.join(", ")}.`);
}

/** Lends `work` a copy of `options`, whose bytes are then wiped. What is no plain object is left for it to refuse. */
export async function withCopy<O, T>(options: O, work: (copy: O) => Promise<T>): Promise<T> {
  if (typeof options !== "object" || options === null || ArrayBuffer.isView(options)) return work(options);
  const copied = (value: unknown): unknown =>
    isBytes(value) ? new Uint8Array(value) : Array.isArray(value) ? Array.from(value) : value;
  const copy = Object.fromEntries(Object.entries(options).map(([name, value]) => [name, copied(value)]));
  try {
    return await work(copy as O);
  } finally {
    for (const value of Object.values(copy)) if (isBytes(value)) value.fill(0);
  }
}
