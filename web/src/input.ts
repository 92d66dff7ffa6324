import { checked, EMPTY } from "./bytes.js";
import { type Data, type Source, sourceOf } from "./source.js";

/** Data in pieces of the length that is asked for. */
export class Input {
  readonly #source: Source;
  /** Taken from the source and not yet read. It is a stack: the last piece is read next. */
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

  /** All the rest, as `read` gives it. The last piece is short, and perhaps empty. */
  async *pieces(count: number): AsyncGenerator<{ piece: Uint8Array; last: boolean }> {
    for (let last = false; !last;) {
      const piece = await this.read(count);
      last = piece.length < count;
      yield { piece, last };
    }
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
  close(): void {
    this.#source.close();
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
