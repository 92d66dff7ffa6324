import { type Bytes, join } from "./bytes.js";
import { type Data, Input } from "./input.js";
import { load } from "./module.js";

/** A whole message for a whole message, and a stream for anything else. */
export type Result<D extends Data> = D extends Uint8Array ? Bytes : ReadableStream<Bytes>;

/** Each is a buffer of its own, which the receiver may keep. */
export type Pieces = AsyncGenerator<Bytes, void>;

/** Runs one conversion, which `start` checks and sets going. However that ends, the source is closed. */
export async function convert<D extends Data>(
  data: D,
  start: (input: Input) => Pieces | Promise<Pieces>,
): Promise<Result<D>> {
  await load();
  const input = new Input(data);
  const fail = async (error: unknown): Promise<never> => {
    await input.close().catch(() => undefined);
    throw error;
  };
  const pieces = await Promise.resolve(input).then(start).catch(fail);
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
    async cancel(): Promise<void> {
      await Promise.allSettled([input.close(), pieces.return()]);
    },
  }) as Result<D>;
}
