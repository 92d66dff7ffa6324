import { type Bytes, join } from "./bytes.js";
import { Input } from "./input.js";
import { load } from "./module.js";
import { withCopy } from "./options.js";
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
