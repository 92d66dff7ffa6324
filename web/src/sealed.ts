import { needs as readNeeds } from "../module/taes_web.js";
import { Chunks } from "./chunks.js";
import { convert, type Result } from "./convert.js";
import { readHeader, unarmored } from "./header.js";
import { Input } from "./input.js";
import { lend, load } from "./module.js";
import type { OpenOptions, SealOptions } from "./options.js";
import { withSecret } from "./secret.js";
import type { Data } from "./source.js";

/** Seals `data`. Hashing a password blocks the thread for up to a few seconds. */
export function seal<D extends Data>(data: D, given: SealOptions): Promise<Result<D>> {
  return convert(data, given, (input, options) =>
    withSecret("seal", options, async (secret, context) => {
      const chunks = await Chunks.of(secret.seal(context));
      const warning = secret.warning();
      if (warning) (options.onWarning ?? console.warn)(warning);
      return chunks.seal(input);
    }),
  );
}

/**
 * Opens a sealed file, binary or armored. The promise fails for a wrong secret or another format.
 *
 * A stream gives only bytes that are authentic, but the file is whole only once the stream has ended without an error.
 */
export function open<D extends Data>(data: D, given: OpenOptions): Promise<Result<D>> {
  return convert(data, given, (text, options) =>
    withSecret("open", options, async (secret, context) => {
      const input = await unarmored(text);
      const chunks = await Chunks.of(await readHeader(input, (head, isAll) => secret.open(head, isAll, context)));
      await input.read(chunks.front.length);
      return chunks.open(input);
    }),
  );
}

/** The kinds of secret that a sealed file says it opens with. Any one of them is enough. */
export interface Needs {
  password: boolean;
  key: boolean;
  identity: boolean;
}

/** Reads the header of a sealed file, to learn what to ask for. Only `open` authenticates that. */
export async function needs(file: Uint8Array | Blob): Promise<Needs> {
  const input = new Input(file);
  await load();
  const found = await readHeader(await unarmored(input), readNeeds);
  return lend(found, ({ password, key, identity }) => ({ password, key, identity }));
}
