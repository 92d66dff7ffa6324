import { checked, EMPTY } from "./bytes.js";
import { TaesError } from "./error.js";

/** A whole message, a file, or a stream of the web or of Node. */
export type Data = Uint8Array | Blob | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

type Source = AsyncIterator<unknown, unknown> | Iterator<unknown, unknown>;

const SLICE = 1 << 20;

/** Data in pieces of the length that is asked for. */
export class Input {
  readonly #source: Source;
  /** Taken from the source and not yet read. The last of them comes first. */
  readonly #held: Uint8Array[] = [];
  #spare = EMPTY;

  constructor(data: Data) {
    this.#source = sourceOf(data);
  }

  /** The next `count` bytes, or fewer at the end. They may change at the next call: a source can reuse its buffer. */
  async read(count: number): Promise<Uint8Array> {
    const part = await this.#upTo(count);
    if (part.length === count || part.length === 0) return part;
    // Fresh memory is slow in a browser.
    if (count !== this.#spare.length) this.#spare = new Uint8Array(count);
    this.#spare.set(part);
    return this.#spare.subarray(0, part.length + (await this.fill(this.#spare.subarray(part.length))));
  }

  /** Fills `bytes` as far as the data goes, and tells how far that is. */
  async fill(bytes: Uint8Array): Promise<number> {
    let length = 0;
    while (length < bytes.length) {
      const part = await this.#upTo(bytes.length - length);
      if (part.length === 0) break;
      bytes.set(part, length);
      length += part.length;
    }
    return length;
  }

  /** Like `read`, but the bytes will be read again. */
  async peek(count: number): Promise<Uint8Array> {
    const bytes = await this.read(count);
    this.#held.push(bytes);
    return bytes;
  }

  /** Tells the source that nothing more is wanted. */
  async close(): Promise<void> {
    await this.#source.return?.();
  }

  async #upTo(count: number): Promise<Uint8Array> {
    let piece = this.#held.pop();
    while (!piece?.length) {
      piece = this.#held.pop();
      if (piece) continue;
      const next = await this.#source.next();
      if (next.done) return EMPTY;
      piece = checked(next.value, "data of a stream");
    }
    if (piece.length > count) this.#held.push(piece.subarray(count));
    return piece.subarray(0, count);
  }
}

function sourceOf(data: unknown): Source {
  if (data instanceof Blob) return slices(data);
  if (data instanceof ReadableStream) {
    // Safari's streams cannot be iterated.
    const reader = data.getReader();
    const done = { done: true, value: undefined } as const;
    return { next: () => reader.read(), return: () => reader.cancel().then(() => done) };
  }
  if (typeof data === "object" && data !== null && Symbol.asyncIterator in data) {
    return (data as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  }
  return [checked(data, "data, unless it is a Blob or a stream,")].values();
}

export async function* slices(blob: Blob): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < blob.size; at += SLICE) {
    const slice = blob.slice(at, at + SLICE);
    const buffer = await slice.arrayBuffer().catch((cause: unknown) => {
      const why = "The file cannot be read. It has been moved or changed since it was chosen, so choose it again.";
      throw new TaesError("read", why, { cause });
    });
    yield new Uint8Array(buffer);
  }
}
