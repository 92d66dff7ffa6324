// The tarball, installed outside the checkout.

import assert from "node:assert/strict";
import { createReadStream, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import {
  ANSWERS,
  fixture,
  flipped,
  KEY,
  kindOfFailure,
  message,
  noise,
  PROJECT,
  run,
  SCRATCH,
  taes,
  WITH_KEY,
  written,
} from "./command.js";

const tarball = readdirSync(join(PROJECT, "dist")).find((name) => name.endsWith(".tgz"));
written("package.json", '{ "type": "module" }');
run("npm", ["install", "--offline", join(PROJECT, "dist", tarball)]);
const library = await import(pathToFileURL(written("library.js", 'export * from "taes";')));
const { classicKey, needs, open, seal, taesDecrypt, taesEncrypt, TaesError } = library;

const key = KEY;
const stored = (name) => readFileSync(fixture(name));
const hex = (text) => Buffer.from(text, "hex");
const same = (ours, theirs, what) => assert.ok(Buffer.from(ours).equals(theirs), what);
const fails = (promise, kind, words = /./) =>
  assert.rejects(promise, (error) => {
    assert.ok(error instanceof TaesError, error.stack);
    assert.equal(error.kind, kind, error.message);
    assert.match(error.message, words);
    return true;
  });

async function whole(stream) {
  const pieces = [];
  for await (const piece of await stream) pieces.push(piece);
  return Buffer.concat(pieces);
}

/** Pieces of seeded lengths, some empty, in one buffer that is used again and again. */
async function* pieces(bytes, seed) {
  const [lengths, buffer] = [noise(1 << 16, seed), Buffer.alloc(1 << 20)];
  for (let at = 0, turn = 0; at < bytes.length; turn += 2) {
    const wanted = (lengths[turn] % 17) << (lengths[turn + 1] % 17);
    const length = bytes.copy(buffer, 0, at, Math.min(at + wanted, bytes.length));
    at += length;
    yield buffer.subarray(0, length);
    buffer.fill(0, 0, length);
  }
}

test("the stored files of both versions open", async () => {
  same(await open(stored("sealed-v1/key.taes"), { key }), message(16_484));
  same(await open(stored("sealed-v1/password.taes"), { password: "cre\u0300me bru\u0302le\u0301e" }), message(100));
  same(await open(stored("sealed-v2/post-quantum.taes"), { identity: stored("sealed-v2/pq.id") }), message(0));
  const identities = ["x25519.id", "ssh"].map((name) => ({ identity: stored(`sealed-v2/${name}`).toString() }));
  for (const file of ["everyone.taes", "everyone.txt"].map((name) => stored(`sealed-v2/${name}`))) {
    assert.deepEqual(await needs(file), { password: true, key: true, identity: true });
    for (const secret of [{ key }, { password: "crème brûlée" }, ...identities])
      same(await open(file, secret), message(16_484));
  }
});

test("files of every length are exchanged with the command, in any pieces", exchange);

test("the same holds through WebCrypto, which a browser uses", (t) => {
  t.mock.method(process, "getBuiltinModule", () => undefined);
  return exchange();
});

async function exchange() {
  const edges = [16_384, 64 * 16_384, 65 * 16_384].flatMap((length) => [length - 1, length, length + 1]);
  for (const [seed, length] of [0, 1, ...edges, 5_000_000].entries()) {
    const plain = noise(length, seed);
    same(taes(["decrypt", ...WITH_KEY], await whole(seal(pieces(plain, seed), { key }))), plain, length);
    for (const form of [[], ["--armor"]]) {
      const sealed = taes(["encrypt", ...WITH_KEY, ...form], plain);
      same(await whole(open(pieces(sealed, seed), { key })), plain, `${length} ${form}`);
    }
  }
}

test("it takes a Blob, and the streams of the web and of Node", async () => {
  const plain = noise(1_500_000);
  const sealed = await seal(plain, { key });
  const shared = new Uint8Array(new SharedArrayBuffer(sealed.length));
  shared.set(sealed);
  same(await open(shared, { key }), plain);
  for (const source of [new Blob([sealed]), new Blob([sealed]).stream(), createReadStream(written("sealed", sealed))]) {
    same(await whole(open(source, { key })), plain);
  }
});

test("several secrets each open the file, and a mix of strengths is told", async () => {
  const postQuantum = taes(["keygen", "--identity", "-o", "pq.id"]).toString();
  run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "unlock me", "-f", "locked"]);
  const [identity, ssh] = ["locked", "locked.pub"].map((name) => readFileSync(join(SCRATCH, name), "utf8"));
  const warnings = [];
  const options = { key, password: "pw", recipients: [postQuantum, ssh], onWarning: (text) => warnings.push(text) };
  const sealed = await seal(message(9), options);
  assert.match(warnings.join(), /^Only some .* post-quantum/);
  for (const secret of [WITH_KEY, ["--password", "pw"], ["-i", "pq.id"]])
    same(taes(["decrypt", ...secret], sealed), message(9));
  same(await open(sealed, { identity, passphrase: "unlock me" }), message(9));
  await fails(open(sealed, { identity }), "wrong_secret", /locked/);
  await fails(open(sealed, { identity, passphrase: "no" }), "wrong_secret", /passphrase/);
});

test("a header of many public keys is read whole", async () => {
  const recipients = Array.from({ length: 50 }, (_, index) =>
    taes(["keygen", "--identity", "-o", `${index}.id`]).toString(),
  );
  const sealed = taes(["encrypt", "-R", written("all", recipients.join(""))], message(9));
  assert.ok(sealed.length > 65_536);
  same(await whole(open(pieces(sealed, 1), { identity: readFileSync(join(SCRATCH, "49.id")) })), message(9));
});

test("a file is bound to its context", async () => {
  const sealed = await seal(message(9), { key, context: "users/17" });
  same(await open(sealed, { key, context: Buffer.from("users/17") }), message(9));
  await fails(open(sealed, { key, context: "users/18" }), "wrong_secret");
  await fails(seal(sealed, { key, context: "TAESVAULT" }), "usage");
});

test("each change, cut and addition gets the command's verdict", async () => {
  const random = noise(1000, 7);
  const files = [stored("sealed-v1/key.taes"), stored("sealed-v2/everyone.taes"), stored("sealed-v2/everyone.txt")];
  for (const [turn, file] of files.entries()) {
    const seeded = Array.from(
      { length: 20 },
      (_, index) => random.readUInt16LE(40 * turn + 2 * index) % (index < 10 ? 700 : file.length),
    );
    const places = [0, 3, 4, 6, 7, 8, 63, 64, 80, 64 + 16_400, 80 + 16_400, file.length - 1, ...seeded];
    const variants = places.flatMap((at) => [flipped(file, at), file.subarray(0, at)]);
    for (const [index, variant] of [
      ...variants,
      Buffer.concat([file, Buffer.alloc(1)]),
      Buffer.concat([file, file]),
    ].entries()) {
      const error = await open(variant, { key }).then(
        () => undefined,
        (error) => error,
      );
      const theirs = kindOfFailure(variant);
      // The package reads further ahead. So it can find a letter lost from armor where the command stops at the header.
      if (theirs && /lost or gained characters/.test(error?.message)) assert.equal(error.kind, "damaged");
      else assert.equal(error && (error.kind ?? error), theirs, `file ${turn}, variant ${index}`);
    }
  }
});

test("a stream gives only authentic bytes, names the first damage, and closes its source", async () => {
  const plain = noise(3_000_000);
  const damaged = flipped(flipped(await seal(plain, { key }), 64 + 40 * 16_400), 64 + 41 * 16_400);
  const [source, given] = [createReadStream(written("damaged", damaged)), []];
  const read = async () => {
    for await (const piece of await open(source, { key })) given.push(piece);
  };
  await fails(read(), "damaged", new RegExp(`after ${40 * 16_384} bytes`));
  const start = Buffer.concat(given);
  assert.ok(start.length <= 40 * 16_384 && start.equals(plain.subarray(0, start.length)));
  assert.ok(source.destroyed);
});

test("a source that fails leaves no whole file, and a cancelled stream stops its source", async () => {
  async function* broken() {
    yield noise(100);
    throw new Error("the disk is gone");
  }
  await assert.rejects(whole(seal(broken(), { key })), /the disk is gone/);
  let isCancelled = false;
  const endless = new ReadableStream({
    pull: (source) => source.enqueue(noise(65_536)),
    cancel: () => (isCancelled = true),
  });
  const reader = (await seal(endless, { key })).getReader();
  for (let turn = 0; turn < 3; turn++) await reader.read();
  await reader.cancel();
  assert.ok(isCancelled);
});

test("the data and the secret are taken at the call", async () => {
  const [data, options] = [message(100), { key: Buffer.from(key) }];
  const results = [seal(data, options), taesEncrypt(data, { ...options, tweak: null })];
  data.fill(0);
  options.key.fill(0);
  options.password = "later";
  same(taes(["decrypt", ...WITH_KEY], await results[0]), message(100));
  same(taes(["decrypt", "--mode", "taes", ...WITH_KEY], await results[1]), message(100));
});

test("a stream of Node loses nothing to a listener, and its failures reach the caller", async () => {
  const plain = noise(1_000_000);
  const watched = createReadStream(written("watched", plain)).on("data", () => undefined);
  const sealed = await seal(watched, { key });
  await new Promise((resume) => setTimeout(resume, 200));
  same(taes(["decrypt", ...WITH_KEY], await whole(sealed)), plain);
  await fails(seal(watched, { key }), "usage", /read already/);
  await assert.rejects(whole(seal(createReadStream(join(SCRATCH, "absent")), { password: "pw" })), /ENOENT/);
  const unused = createReadStream(join(SCRATCH, "watched"));
  await fails(seal(unused, {}), "usage");
  assert.ok(unused.destroyed);
});

test("a key file gives the same key however it was saved", async () => {
  const text = key.toString("hex");
  const forms = [
    text,
    `\ufeff${text.toUpperCase()}\r\n`,
    Buffer.from(`\ufeff${text}\r\n`, "utf16le"),
    `key=${text}\n\n`,
    key,
  ];
  for (const keyFile of forms) same(await open(stored("sealed-v1/key.taes"), { keyFile }), message(16_484));
});

test("a wrong call is refused, and shows no secret", async () => {
  const data = message(32);
  const plugin = "age1yubikey1qwt50d05nh5vutpdzmlg5wn80xq5negm4uj9ghv0snvdd3yysf5yw3rhl3t";
  for (const [options, words] of [
    [undefined, /must be an object/],
    ["hunter2", /must be an object\. They are password, key, keyFile, context, recipients, onWarning\.$/],
    [{}, /No secret/],
    [{ key, pasword: "pw" }, /no option "pasword"/],
    [{ password: "" }, /empty/],
    [{ password: "pw\n" }, /line end/],
    [{ password: "p\ud800w" }, /lost/],
    [{ password: 1234 }, /password must be/],
    [{ key: "a string of thirty-two letters.." }, /Uint8Array/],
    [{ key: key.subarray(16) }, /32 bytes/],
    [{ keyFile: stored("sealed-v2/x25519.id") }, /age identity/],
    [{ key, recipients: [undefined] }, /missing/],
    [{ recipients: stored("sealed-v2/x25519.id").toString() }, /private key/],
  ]) {
    await fails(seal(data, options), "usage", words);
  }
  await fails(seal(data, { recipients: plugin }), "other", /plugin/);
  await fails(seal("text", { key }), "usage");
  await fails(seal(data.buffer, { key }), "usage");
  await fails(whole(seal(createReadStream(written("text", "text"), "utf8"), { key })), "usage");
  await fails(taesEncrypt(data, { key }), "usage", /tweak/);
  await fails(taesEncrypt(data, { key, tweak: key }), "usage", /16 bytes/);
  await fails(taesEncrypt(message(15), { key, tweak: null }), "usage", /16/);
});

test("T-AES gives the known answers", async () => {
  const cases = ANSWERS.by_key.flatMap((answer) =>
    ["cs1", "cs2"].map((stealing) => [
      answer,
      answer[stealing],
      { key: hex(answer.key), tweak: answer.tweak && hex(answer.tweak), stealing },
    ]),
  );
  for (const answer of ANSWERS.by_password) {
    const tweak = answer.tweak_password === null ? null : await classicKey(answer.tweak_password, 128);
    const options = { key: await classicKey(answer.password, answer.bits), tweak };
    cases.push(
      [answer, answer.costa_dias, options],
      [answer, answer.santos_freitas, { ...options, fixedTweak: true, stealing: "cs1" }],
    );
  }
  assert.equal(cases.length, 72);
  for (const [{ plaintext }, ciphertext, options] of cases) {
    same(await taesEncrypt(hex(plaintext), options), hex(ciphertext), ciphertext);
    same(await taesDecrypt(hex(ciphertext), options), hex(plaintext), ciphertext);
  }
});

test("T-AES agrees with the command on long messages, in any pieces", async () => {
  for (const [seed, length] of [0, 65_535, 65_536, 65_537, 65_552, 1_000_003].entries()) {
    const [plain, tweak] = [noise(length, seed), noise(16, seed)];
    const theirs = taes(["encrypt", "--mode", "taes", ...WITH_KEY, "--tweak", tweak.toString("hex")], plain);
    same(await whole(taesEncrypt(pieces(plain, seed), { key, tweak })), theirs, length);
    same(await whole(taesDecrypt(pieces(theirs, seed), { key, tweak })), plain, length);
  }
});

test("its types fit a user's program, and the manual's example runs", () => {
  written(
    "user.ts",
    `import { open, seal, TaesError } from "taes";
     const bytes: Uint8Array = await seal(new Uint8Array(), { password: "pw" });
     const stream: ReadableStream<Uint8Array> = await open(new Blob(), { password: "pw" });
     // @ts-expect-error: an identity cannot seal.
     await seal(bytes, { identity: "" }).catch((error: TaesError) => [error.kind, stream]);`,
  );
  run(join(PROJECT, "web/node_modules/.bin/tsc"), ["--strict", "--noEmit", "--module", "nodenext", "user.ts"]);
  written("notes.txt", "attack at dawn");
  const [, example] = readFileSync(join(PROJECT, "docs/web.md"), "utf8").match(/```js\n(.*?)```/s);
  assert.equal(run("node", [written("example.js", example)]).toString(), "attack at dawn\n");
});
