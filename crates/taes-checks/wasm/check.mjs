// Checks the WebAssembly module against known answers and Node's own OpenSSL, or times it.
// Usage: node check.mjs MODULE [--speed]

import assert from "node:assert/strict";
import { createCipheriv } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const { memory, convert } = instance.exports;
const [PAGE, PAGES] = [65536, 2];
const START = memory.grow(PAGES) * PAGE;
const NONE = Buffer.alloc(0);
const hex = (text) => Buffer.from(text ?? "", "hex");

/** The message and tag that the module leaves, or null if it refuses. */
function run({ mode, key, iv = NONE, aad = NONE }, text, tag, decrypt, times = 1) {
  const area = Buffer.from(memory.buffer, START, PAGES * PAGE);
  let end = 0;
  const fields = [Buffer.from(mode), key, iv, aad, tag, text].map((field) => {
    const start = area.writeUInt32LE(field.length, end);
    end = start + field.copy(area, start);
    return area.subarray(start, end);
  });
  return convert(START, end, decrypt, times) ? fields.slice(4).reverse() : null;
}

/** Checks both directions. */
function check(example) {
  const { mode, key, plain, cipher, tag = NONE } = example;
  const what = `${mode}, key ${key.toString("hex")}, ${plain.length} bytes`;
  assert.deepEqual(run(example, plain, Buffer.alloc(tag.length), false), [cipher, tag], what);
  assert.deepEqual(run(example, cipher, tag, true), [plain, tag], what);
}

function report(source, examples, count) {
  let checked = 0;
  for (const example of examples) {
    check(example);
    checked += 1;
  }
  assert.equal(checked, count, source);
  console.log(`ok    ${count} cases: ${source}`);
}

function* tAes() {
  const file = new URL("../../taes/tests/data/t-aes.json", import.meta.url);
  for (const { key, tweak, plaintext, cs2 } of JSON.parse(readFileSync(file)).by_key) {
    yield { mode: "taes", key: hex(key), iv: hex(tweak), plain: hex(plaintext), cipher: hex(cs2) };
  }
}

/** Every length past two batches, and some past the hash's groups and the portable modes' buffers. */
function* openssl() {
  const seeded = createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16));
  const bytes = (length) => seeded.update(Buffer.alloc(length));
  for (const mode of ["ecb", "cbc", "cfb", "cfb8", "ofb", "ctr", "xts", "gcm"]) {
    for (const bits of mode === "xts" ? [128, 256] : [128, 192, 256]) {
      for (let i = 0; i < 400; i++) {
        const wanted = 16 + (i < 300 ? i : 37 * (i - 292));
        const plain = bytes(["ecb", "cbc"].includes(mode) ? wanted & ~15 : wanted);
        const key = bytes(bits / (mode === "xts" ? 4 : 8));
        const iv = bytes({ ecb: 0, gcm: i % 2 ? 12 : 17 }[mode] ?? 16);
        const aad = bytes(mode === "gcm" ? i : 0);
        const peer = createCipheriv(`aes-${bits}-${mode}`, key, iv).setAutoPadding(false);
        if (mode === "gcm") peer.setAAD(aad);
        const cipher = Buffer.concat([peer.update(plain), peer.final()]);
        yield { mode, key, iv, aad, plain, cipher, tag: mode === "gcm" ? peer.getAuthTag() : NONE };
      }
    }
  }
}

/** Each record of the files in a folder of NIST's, with its names in lower case. */
function* records(folder, wanted) {
  for (const name of readdirSync(folder).filter((name) => wanted.test(name))) {
    for (const record of readFileSync(`${folder}/${name}`, "latin1").toLowerCase().split(/^count = /m).slice(1)) {
      yield Object.fromEntries([...record.matchAll(/^(\w+) = (\w*)/gm)].map((match) => match.slice(1)));
    }
  }
}

function* published(nist) {
  for (const [folder, mode] of Object.entries({ ECB: "ecb", CBC: "cbc", CFB128: "cfb", CFB8: "cfb8", OFB: "ofb" })) {
    for (const { key, iv, plaintext, ciphertext } of records(`${nist}/${folder}`, /box|Var|MMT/)) {
      yield { mode, key: hex(key), iv: hex(iv), plain: hex(plaintext), cipher: hex(ciphertext) };
    }
  }
  for (const { key, i, pt, ct, dataunitlen } of records(`${nist}/XTS/tweak-hex`, /Gen/)) {
    if (dataunitlen % 8 === 0) yield { mode: "xts", key: hex(key), iv: hex(i), plain: hex(pt), cipher: hex(ct) };
  }
  for (const { key, iv, aad, pt, ct, tag } of records(`${nist}/GCM`, /Encrypt/)) {
    yield { mode: "gcm", key: hex(key), iv: hex(iv), aad: hex(aad), plain: hex(pt), cipher: hex(ct), tag: hex(tag) };
  }
  for (const { key, msg, mlen, mac } of records(`${nist}/CMAC`, /Gen/)) {
    const plain = hex(msg).subarray(0, Number(mlen));
    yield { mode: "cmac", key: hex(key), plain, cipher: plain, tag: hex(mac) };
  }
  for (const bits of [128, 256]) {
    for (const each of JSON.parse(readFileSync(`${nist}/../hctr2/HCTR2_AES${bits}.json`))) {
      const [key, iv] = [hex(each.input.key_hex), hex(each.input.tweak_hex)];
      yield { mode: "hctr2", key, iv, plain: hex(each.plaintext_hex), cipher: hex(each.ciphertext_hex) };
    }
  }
}

function speed() {
  const [text, times] = [Buffer.alloc(16384), 20];
  for (const mode of ["taes", "ctr", "gcm", "cbc"]) {
    const job = { mode, key: Buffer.alloc(32, 7), iv: Buffer.alloc(mode === "gcm" ? 12 : 16) };
    let best = Infinity;
    for (let i = 0; i < 300; i++) {
      const start = performance.now();
      assert(run(job, text, Buffer.alloc(16), false, times));
      best = Math.min(best, performance.now() - start);
    }
    console.log(`${mode}: ${Math.round((text.length * times) / best / 1000)} MB/s`);
  }
}

if (process.argv[3] === "--speed") {
  speed();
} else {
  report("T-AES", tAes(), 18);
  report("Node's OpenSSL", openssl(), 9200);
  assert.equal(run({ mode: "gcm", key: Buffer.alloc(16), iv: Buffer.alloc(12) }, NONE, Buffer.alloc(16), true), null);
  if (process.env.TAES_VECTORS) {
    report("NIST's and HCTR2's vectors", published(process.env.TAES_VECTORS), 28726);
  } else {
    assert(!process.env.TAES_NO_SKIPS, "TAES_VECTORS is not set");
    console.log("SKIPPED the public vectors: TAES_VECTORS is not set");
  }
}
