import { transfer } from "comlink";

import type { Bytes } from "../../src/bytes.js";
import * as taes from "../../src/index.js";
import { Input } from "../../src/input.js";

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
export interface Receiver {
  progress(bytesRead: number): unknown;
  warn(message: string): unknown;
  take(piece: Bytes): unknown;
}

const PIECE = 1 << 20;

export function inspect(file: Blob): Promise<taes.Needs> {
  return taes.needs(file).catch(report);
}

/** Finds all that would make `convert` fail, and gives nothing out. A sealed file is authenticated whole for that. */
export function check(job: Job, file: Blob, receiver: Receiver): Promise<void> {
  const part = job.action === "open" ? file : file.slice(0, PIECE);
  return run(job, part, receiver, () => undefined).catch(report);
}

export function convert(job: Job, file: Blob, receiver: Receiver): Promise<void> {
  return run(job, file, receiver, (piece) => receiver.take(transfer(piece, [piece.buffer]))).catch(report);
}

async function run(job: Job, file: Blob, receiver: Receiver, take: (piece: Bytes) => unknown): Promise<void> {
  const reader = (await start(job, counted(file, receiver), receiver)).getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) await take(next.value);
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

async function* counted(file: Blob, receiver: Receiver): AsyncGenerator<Uint8Array> {
  const input = new Input(file);
  for (let at = 0; at < file.size; at += PIECE) {
    if (at > 0) await receiver.progress(at);
    yield await input.read(PIECE);
  }
}

/** Only the name and the message of an error reach the page, so its kind goes as the name. */
function report(error: unknown): never {
  throw error instanceof taes.TaesError ? Object.assign(new Error(error.message), { name: error.kind }) : error;
}
