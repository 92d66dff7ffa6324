// The chunks of a sealed file, as docs/sealed-files.md defines them, through WebCrypto's AES-GCM.

import { badChunk, type FileKey } from "../module/taes_web.js";
import { type Bytes, join } from "./bytes.js";
import type { Pieces } from "./convert.js";
import { TaesError } from "./error.js";
import type { Input } from "./input.js";
import { lend, load } from "./module.js";

const PLAIN = 16384;
const SEALED = PLAIN + 16;
/** The chunks that are under way at once. */
const BATCH = 32;

export class Chunks {
  /** The bytes of the file before chunk 0. */
  readonly front: Bytes;
  readonly #key: CryptoKey;
  readonly #nonce: Uint8Array;
  /** It only ever goes up, so that no nonce is used twice. */
  #next = 0n;

  private constructor(key: CryptoKey, file: FileKey) {
    this.front = join([file.front()]);
    this.#key = key;
    this.#nonce = file.nonce();
  }

  /** Hands the key to WebCrypto, which does not give it back, and frees `file`. */
  static of(file: FileKey): Promise<Chunks> {
    return lend(file, async () => {
      if (!("subtle" in crypto)) {
        throw new TaesError("other", "Browsers encrypt only for pages from a file or from https. Load it that way.");
      }
      const address = file.keyAddress();
      const bytes = new Uint8Array((await load()).buffer, address, 32);
      return new Chunks(await crypto.subtle.importKey("raw", bytes, "AES-GCM", false, ["encrypt", "decrypt"]), file);
    });
  }

  async *seal(input: Input): Pieces {
    yield this.front;
    yield* this.#each(input, PLAIN, (chunk, settings) => crypto.subtle.encrypt(settings, this.#key, chunk));
  }

  /** `input` must be at chunk 0. */
  open(input: Input): Pieces {
    return this.#each(input, SEALED, (chunk, settings, number) =>
      crypto.subtle.decrypt(settings, this.#key, chunk).catch(() => {
        throw badChunk(BigInt(this.front.length), number, chunk.length) as TaesError;
      }),
    );
  }

  /** Works on the full chunks, and then on the short one, perhaps empty, that alone marks the end. */
  async *#each(
    input: Input,
    size: number,
    work: (chunk: Bytes, settings: AesGcmParams, number: bigint) => Promise<ArrayBuffer>,
  ): Pieces {
    for (let last = false; !last;) {
      const read = await input.read(BATCH * size);
      // WebCrypto refuses shared memory.
      const batch = read.buffer instanceof ArrayBuffer ? (read as Bytes) : join([read]);
      last = batch.length < BATCH * size;
      const started = Array.from({ length: last ? Math.floor(batch.length / size) + 1 : BATCH }, (_, index) => {
        const number = this.#next++;
        return work(batch.subarray(index * size, (index + 1) * size), this.#settings(number), number);
      });
      // Of several failures, the first in the file counts, whichever was found first.
      const results = (await Promise.allSettled(started)).map((result) => {
        if (result.status === "rejected") throw result.reason;
        return new Uint8Array(result.value);
      });
      yield join(results);
    }
  }

  #settings(number: bigint): AesGcmParams {
    const iv = Uint8Array.from(this.#nonce);
    const view = new DataView(iv.buffer);
    view.setBigUint64(4, view.getBigUint64(4) ^ number);
    return { name: "AES-GCM", iv };
  }
}
