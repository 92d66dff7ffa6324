// The package beside age-encryption and @noble/ciphers. It runs in Node and in a browser.

import { ctr } from "@noble/ciphers/aes.js";
import * as age from "age-encryption";

import * as taes from "../build/index.js";

const SIZE = 64 << 20;
const RUNS = 5;

/**
 * A stream of 64 KiB pieces, as a file's is.
 * @param {Uint8Array} bytes
 */
function streamOf(bytes) {
  let at = 0;
  const pull = (source) => (at < bytes.length ? source.enqueue(bytes.subarray(at, (at += 1 << 16))) : source.close());
  return new ReadableStream({ pull });
}

/** @param {Promise<ReadableStream<Uint8Array>>} stream */
async function drain(stream) {
  let length = 0;
  for await (const piece of await stream) length += piece.length;
  if (length < SIZE) throw new Error("the stream is too short");
}

/**
 * The best speed of each, in MB/s. They take turns.
 * @param {number} size
 * @param {(() => unknown)[]} contenders
 */
async function race(size, ...contenders) {
  const best = contenders.map(() => 0);
  for (let run = 0; run < RUNS; run++) {
    for (const [index, contender] of contenders.entries()) {
      const start = performance.now();
      await contender();
      best[index] = Math.max(best[index], size / (performance.now() - start) / 1000);
    }
  }
  return best;
}

/** @returns {Promise<[string, number, number][]>} The work, our speed and the peer's. */
export async function measure() {
  const plain = new Uint8Array(SIZE).map((_, index) => index % 251);
  const identity = await age.generateX25519Identity();
  const recipients = await age.identityToRecipient(identity);
  const [encrypter, decrypter] = [new age.Encrypter(), new age.Decrypter()];
  encrypter.addRecipient(recipients);
  decrypter.addIdentity(identity);
  const [ours, theirs] = [await taes.seal(plain, { recipients }), await encrypter.encrypt(plain)];

  const sealing = await race(
    SIZE,
    () => drain(taes.seal(streamOf(plain), { recipients })),
    () => drain(encrypter.encrypt(streamOf(plain))),
  );
  const opening = await race(
    SIZE,
    () => drain(taes.open(streamOf(ours), { identity })),
    () => drain(decrypter.decrypt(streamOf(theirs))),
  );
  const rows = [
    ["Sealing a stream, beside `age-encryption`", ...sealing],
    ["Opening it", ...opening],
  ];
  for (const bits of [128, 256]) {
    const [key, tweak, data] = [plain.slice(0, bits / 8), plain.slice(0, 16), plain.subarray(0, 1 << 20)];
    const often = (work) => async () => {
      for (let turn = 0; turn < 16; turn++) await work();
    };
    const [encrypting, decrypting, peer] = await race(
      16 * data.length,
      often(() => taes.taesEncrypt(data, { key, tweak })),
      often(() => taes.taesDecrypt(data, { key, tweak })),
      often(() => ctr(key, tweak).encrypt(data)),
    );
    rows.push(
      [`T-AES-${bits} encryption, beside CTR of \`@noble/ciphers\``, encrypting, peer],
      ["Decryption", decrypting, peer],
    );
  }
  return rows;
}
