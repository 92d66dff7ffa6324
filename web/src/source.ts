// The kinds of data that the package takes, behind one interface.

import { checked } from "./bytes.js";
import { TaesError } from "./error.js";

/** A whole message, a file, or a stream of the web or of Node. */
export type Data = Uint8Array | Blob | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

export interface Source {
  next(): Promise<{ done?: boolean; value?: unknown }>;
  close(): void;
}

/** An iterable, with the two members that a stream of Node adds. */
type Pieces = AsyncIterable<unknown> & { readableEnded?: boolean; destroy?(): void };

const SLICE = 1 << 20;

const ignore = (): undefined => undefined;

/** Takes hold of `data` at once, so that none of it can change or get away. */
export function sourceOf(data: unknown): Source {
  if (data instanceof Blob) return iterated(slices(data));
  if (data instanceof ReadableStream) {
    // Safari's streams cannot be iterated.
    const reader = data.getReader();
    return { next: () => reader.read(), close: () => void reader.cancel().catch(ignore) };
  }
  if (typeof data === "object" && data !== null && Symbol.asyncIterator in data) return iterated(data as Pieces);
  const whole = [new Uint8Array(checked(data, "data, unless it is a Blob or a stream,"))].values();
  return { next: () => Promise.resolve(whole.next()), close: ignore };
}

function iterated(pieces: Pieces): Source {
  if (pieces.readableEnded) throw new TaesError("usage", "This stream has been read already. Open it again.");
  const iterator = pieces[Symbol.asyncIterator]();
  // Until it is first asked, a stream of Node gives its data to other listeners, and throws its errors at the process.
  const first = [iterator.next()];
  first[0]?.catch(ignore);
  return {
    next: () => first.pop() ?? iterator.next(),
    close(): void {
      pieces.destroy?.();
      void iterator.return?.().catch(ignore);
    },
  };
}

async function* slices(blob: Blob): AsyncGenerator<Uint8Array> {
  for (let at = 0; at < blob.size; at += SLICE) {
    const slice = blob.slice(at, at + SLICE);
    yield new Uint8Array(await slice.arrayBuffer().catch(unreadable));
  }
}

export function unreadable(cause?: unknown): never {
  const why = "The file has been moved or changed since it was chosen, or may not be read. Choose it again.";
  throw new TaesError("read", why, { cause });
}
