import { transfer } from "comlink";

import { refuseKnownFormat } from "../../module/taes_web.js";
import type { Bytes } from "../../src/bytes.js";
import * as taes from "../../src/index.js";
import { Input } from "../../src/input.js";
import { load } from "../../src/module.js";
import { unreadable } from "../../src/source.js";

export type Job =
  | { action: "open"; options: taes.OpenOptions }
  | { action: "seal"; options: taes.SealOptions }
  | { action: "encrypt" | "decrypt"; classic: Classic };

export interface Classic {
  bits: 128 | 192 | 256;
  password: string;
  tweakPassword: string;
  /** Whether it is the variant of Santos and Freitas's programs. */
  isVariant: boolean;
}

/** The page's side of a job. The job waits for each call, so no more than one piece is ever on its way. */
interface Receiver {
  progress(bytesRead: number): unknown;
  warn(message: string): unknown;
  /** Uses a piece of the result, and hands its memory back. */
  take(piece: Bytes): Promise<Bytes>;
}

const PIECE = 4 << 20;

export function inspect(file: Blob): Promise<taes.Needs> {
  return taes.needs(file).catch(report);
}

/** Fails for a file that is surely not from a classic program. It looks as far as the command does. */
export async function expectClassic(file: Blob): Promise<void> {
  await load();
  await new Input(file).read(512).then(refuseKnownFormat).catch(report);
}

/**
 * Finds all that would make `convert` fail, and then gives only the result's first piece. A sealed file is
 * authenticated whole for that.
 */
export async function check(job: Job, file: Blob, receiver: Receiver): Promise<Bytes> {
  const part = job.action === "open" ? file : file.slice(0, PIECE);
  let first: Bytes | undefined;
  await start(job, counted(part, receiver), receiver)
    .then((result) => result.pipeTo(new WritableStream({ write: (piece: Bytes) => void (first ??= piece.slice()) })))
    .catch(report);
  return first ?? new Uint8Array();
}

export function convert(job: Job, file: Blob, receiver: Receiver): Promise<void> {
  return start(job, counted(file, receiver), receiver)
    .then((result) => deliver(new Input(result), receiver))
    .catch(report);
}

/** One buffer goes to the page and back for the whole file. New ones would be slow, and pile up there. */
async function deliver(result: Input, receiver: Receiver): Promise<void> {
  let piece = new Uint8Array(PIECE);
  while (piece.length === PIECE) {
    piece = piece.subarray(0, await result.fill(piece));
    piece = await receiver.take(transfer(piece, [piece.buffer]));
  }
}

async function start(job: Job, data: AsyncIterable<Uint8Array>, receiver: Receiver): Promise<ReadableStream<Bytes>> {
  if (job.action === "open") return taes.open(data, job.options);
  if (job.action === "seal") return taes.seal(data, { ...job.options, onWarning: (text) => receiver.warn(text) });
  const { bits, password, tweakPassword, isVariant } = job.classic;
  return (job.action === "encrypt" ? taes.taesEncrypt : taes.taesDecrypt)(data, {
    key: await taes.classicKey(password, bits),
    tweak: tweakPassword ? await taes.classicKey(tweakPassword, 128) : null,
    fixedTweak: isVariant,
    stealing: isVariant ? "cs1" : "cs2",
  });
}

/** Reads into one buffer where the browser can, since it would let hundreds of MiB of new ones pile up. */
async function* counted(file: Blob, receiver: Receiver): AsyncGenerator<Uint8Array> {
  const mode = "ReadableStreamBYOBReader" in globalThis ? "byob" : undefined;
  const reader = file.stream().getReader({ mode }) as ReadableStreamBYOBReader;
  let [buffer, read, told] = [new ArrayBuffer(PIECE), 0, 0];
  for (;;) {
    const { done, value } = await reader.read(new Uint8Array(buffer)).catch(unreadable);
    if (done) return read === file.size ? undefined : unreadable();
    [buffer, read] = [value.buffer, read + value.length];
    yield value;
    if (read - told >= PIECE) await receiver.progress((told = read));
  }
}

/** Only the name and the message of an error reach the page, so its kind goes as the name. */
function report(error: unknown): never {
  throw error instanceof taes.TaesError ? Object.assign(new Error(error.message), { name: error.kind }) : error;
}
