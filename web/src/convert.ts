import { type Bytes, isBytes, join } from "./bytes.js";
import { Input } from "./input.js";
import { load } from "./module.js";
import type { Data } from "./source.js";

/** A whole message for a whole message, and a stream for anything else. */
export type Result<D extends Data> = D extends Uint8Array ? Bytes : ReadableStream<Bytes>;

/** Each is a buffer of its own, which the receiver may keep. */
export type Pieces = AsyncGenerator<Bytes, void>;

/**
 * Runs one conversion, which `start` checks and sets going. However that ends, the source is closed.
 *
 * The data and the options are taken before the first `await`, since the caller may then wipe or reuse them.
 */
export async function convert<D extends Data, O>(
  data: D,
  given: O,
  start: (input: Input, options: O) => Pieces | Promise<Pieces>,
): Promise<Result<D>> {
  const input = new Input(data);
  const fail = (error: unknown): never => {
    input.close();
    throw error;
  };
  const pieces = await withCopy(given, (options) => load().then(() => start(input, options))).catch(fail);
  if (ArrayBuffer.isView(data)) {
    const all: Bytes[] = [];
    for await (const piece of pieces) all.push(piece);
    return join(all) as Result<D>;
  }
  return new ReadableStream<Bytes>({
    async pull(controller): Promise<void> {
      for (;;) {
        const { done, value } = await pieces.next().catch(fail);
        if (done) controller.close();
        else if (value.length > 0) controller.enqueue(value);
        else continue;
        return;
      }
    },
    cancel(): void {
      input.close();
      void pieces.return().catch(() => undefined);
    },
  }) as Result<D>;
}

/** Lends `work` a copy of `options`, whose bytes are then wiped. What is no plain object is left for it to refuse. */
async function withCopy<O, T>(options: O, work: (copy: O) => Promise<T>): Promise<T> {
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
