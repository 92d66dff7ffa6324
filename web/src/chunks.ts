// The chunks of a sealed file, as docs/sealed-files.md defines them.

import { badChunk, type FileKey } from "../module/taes_web.js";
import { type Bytes, join } from "./bytes.js";
import type { Pieces } from "./convert.js";
import type { TaesError } from "./error.js";
import { gcm, type Gcm, TAG } from "./gcm.js";
import type { Input } from "./input.js";
import { lend, load } from "./module.js";

const PLAIN = 16384;

/** The chunks of one file, which are gone through once. */
export class Chunks {
  /** The bytes of the file before chunk 0. */
  readonly front: Bytes;
  readonly #gcm: Gcm;
  readonly #nonce: Uint8Array;

  private constructor(cipher: Gcm, file: FileKey) {
    this.front = join([file.front()]);
    this.#gcm = cipher;
    this.#nonce = file.nonce();
  }

  /** Hands the key to the host, and frees `file`. */
  static async of(file: FileKey): Promise<Chunks> {
    const memory = await load();
    return lend(file, async () => new Chunks(await gcm(new Uint8Array(memory.buffer, file.keyAddress(), 32)), file));
  }

  seal(input: Input): Pieces {
    return this.#each(input, "encrypt");
  }

  /** `input` must be at chunk 0. */
  open(input: Input): Pieces {
    return this.#each(input, "decrypt");
  }

  /** Works on the full chunks, and then on the short one, perhaps empty, that alone marks the end. */
  async *#each(input: Input, work: "encrypt" | "decrypt"): Pieces {
    if (work === "encrypt") yield this.front;
    const size = work === "encrypt" ? PLAIN : PLAIN + TAG;
    const nonce = Uint8Array.from(this.#nonce);
    const view = new DataView(nonce.buffer);
    const base = view.getBigUint64(4);
    const { window } = this.#gcm;
    const running: { number: bigint; length: number; result: ReturnType<Gcm["decrypt"]> }[] = [];
    for (let number = 0n, last = false; !last; number++) {
      const chunk = await input.read(size);
      last = chunk.length < size;
      view.setBigUint64(4, base ^ number);
      running.push({ number, length: chunk.length, result: this.#gcm[work](nonce, chunk) });
      // Starting chunks in bursts wakes the host's threads less often.
      const ready = running.length > window ? running.length - window / 2 : 0;
      for (const oldest of running.splice(0, last ? Infinity : ready)) {
        const piece = await oldest.result;
        if (!piece) throw badChunk(BigInt(this.front.length), oldest.number, oldest.length) as TaesError;
        yield piece;
      }
    }
  }
}
