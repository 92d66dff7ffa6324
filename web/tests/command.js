// The command and the classic programs, which the page and the package must agree with.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createCipheriv } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const SCRATCH = mkdtempSync(join(tmpdir(), "taes-web-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

export const KEY = Buffer.from(Array.from({ length: 32 }, (_, index) => index));
export const WITH_KEY = ["--key", KEY.toString("hex")];
export const ANSWERS = JSON.parse(readFileSync(join(PROJECT, "crates/taes/tests/data/t-aes.json")));

export const fixture = (name) => join(PROJECT, "crates/taes-file/tests", name);
/** The plaintext of the stored files. */
export const message = (length) => Buffer.from(Array.from({ length }, (_, index) => index % 251));

export function noise(length, seed = 0) {
  return createCipheriv("aes-128-ctr", Buffer.alloc(16, seed), Buffer.alloc(16)).update(Buffer.alloc(length));
}

export function written(name, contents) {
  writeFileSync(join(SCRATCH, name), contents);
  return join(SCRATCH, name);
}

const attempt = (program, args, input) => spawnSync(program, args, { input, cwd: SCRATCH, maxBuffer: 1 << 30 });

export function run(program, args, input) {
  const { status, stdout, stderr, error } = attempt(program, args, input);
  assert.equal(status, 0, `${program}: ${error ?? stderr + stdout}`);
  return stdout;
}

export const taes = (args, input) => run(process.env.TAES, args, input);
export const classic = (name, args, input) => run(join(dirname(process.env.TAES), "examples", name), args, input);
export const report = (...args) => JSON.parse(taes([...args, "--json"]));

/** The kind of the command's failure to open a file. */
export function kindOfFailure(bytes, secret = WITH_KEY) {
  const args = ["decrypt", written("specimen", bytes), "-o", "opened", "--force", "--json", ...secret];
  return JSON.parse(attempt(process.env.TAES, args).stdout).error?.kind;
}

export function flipped(bytes, at) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 1;
  return copy;
}
