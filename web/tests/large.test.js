// Files that go straight to the disk.
//
// Nothing can answer Chromium's dialog for a folder. In its place the page gets the root of the browser's private file
// system, which is written through the same calls. That needs an origin, so here alone the page comes from a server.

import assert from "node:assert/strict";
import { once } from "node:events";
import {
  closeSync,
  ftruncateSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeSync,
} from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { chromium } from "playwright-core";

import { choose, PAGE, press, verdict, watch } from "./browser.js";
import { LAUNCH } from "./chromium.js";
import { KEY, noise, run, SCRATCH, taes, WITH_KEY, written } from "./command.js";

const SIZE = 2 ** 31;
const PROFILE = join(SCRATCH, "profile");
const [PLAIN, SEALED] = [join(SCRATCH, "large"), join(SCRATCH, "large.taes")];
const KEY_FILE = written("my.key", KEY.toString("hex"));

let server, context, page, address, faults;

before(async () => {
  server = createServer((_, response) => response.setHeader("Content-Type", "text/html").end(readFileSync(PAGE)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  address = `http://127.0.0.1:${server.address().port}/`;
  context = await chromium.launchPersistentContext(PROFILE, LAUNCH);
  [page] = context.pages();
  faults = watch(page, address);
  page.setDefaultTimeout(600_000);
  await page.addInitScript(() => {
    window.showDirectoryPicker = () => navigator.storage.getDirectory();
  });
  const file = openSync(PLAIN, "w");
  ftruncateSync(file, SIZE);
  for (let part = 0; part < 64; part++) writeSync(file, noise(1000, part), 0, 1000, part * 33_000_000);
  closeSync(file);
});

after(async () => {
  await context.close();
  server.close();
  assert.deepEqual(faults, []);
});

/** The memory of all the browser's processes, less that of files, in MiB. */
async function memory() {
  const session = await context.browser().newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  const kib = ({ id }) => {
    const lines = readFileSync(`/proc/${id}/smaps_rollup`, "utf8").matchAll(/^Pss_(?:Anon|Shmem): +(\d+)/gm);
    return Array.from(lines, (line) => Number(line[1])).reduce((sum, each) => sum + each);
  };
  return processInfo.reduce((sum, process) => sum + kib(process) / 1024, 0);
}

/** Starts the job of a view on `file`, and returns the view. */
async function start(name, file) {
  await page.goto(`${address}#${name}`);
  await page.reload();
  const view = page.locator(`[data-view=${name}]`);
  await choose(view, file);
  if (name === "seal") await view.locator("[value=key]").check();
  await view.locator("[name=key]").setInputFiles(KEY_FILE);
  await press(view, name === "seal" ? "Seal" : "Open");
  return view;
}

const saveButton = (view) => view.getByRole("button", { name: /^Save/ });

/** Runs a whole job while it watches the memory, and returns the path of the result. */
async function convert(t, name, file) {
  await page.goto(address);
  const idle = await memory();
  let [peak, isDone] = [0, false];
  const job = (async () => {
    const view = await start(name, file);
    await saveButton(view).click();
    await view.getByText(/Saving… .* of 2 GiB/).waitFor();
    assert.equal(await view.locator(".heading").innerText(), "Saved");
  })().finally(() => (isDone = true));
  job.catch(() => undefined);
  while (!isDone) {
    peak = Math.max(peak, (await memory().catch(() => 0)) - idle);
    await new Promise((resume) => setTimeout(resume, 100));
  }
  await job;
  t.diagnostic(`it took ${Math.round(peak)} MiB more than the idle page's ${Math.round(idle)}`);
  assert.ok(peak > 0 && peak < 300);
  const paths = readdirSync(PROFILE, { recursive: true }).map((each) => join(PROFILE, each));
  return paths.find((path) => statSync(path, { throwIfNoEntry: false })?.size >= SIZE);
}

const saved = () => page.evaluate(async () => Array.fromAsync((await navigator.storage.getDirectory()).keys()));

test("2 GiB are sealed in under 300 MiB, and replace nothing", async (t) => {
  await page.goto(address);
  await page.evaluate(async () => {
    const folder = await navigator.storage.getDirectory();
    const old = await (await folder.getFileHandle("large.taes", { create: true })).createWritable();
    await old.write("old").then(() => old.close());
    await folder.getDirectoryHandle("large (1).taes", { create: true });
  });
  renameSync(await convert(t, "seal", PLAIN), SEALED);
  await page.getByText("large (2).taes is complete").waitFor();
  const old = async () => (await (await navigator.storage.getDirectory()).getFileHandle("large.taes")).getFile();
  assert.equal(await (await page.evaluateHandle(old)).evaluate((file) => file.text()), "old");
  run("bash", ["-c", `set -o pipefail; "$TAES" decrypt large.taes ${WITH_KEY.join(" ")} | cmp - large`]);
});

test("cancelling leaves no file", async () => {
  const view = await start("seal", written("other", ""));
  await choose(view, SEALED);
  await press(view, "Seal");
  await saveButton(view).click();
  await view.getByText(/Saving… .* of/).waitFor();
  await press(view, "Cancel");
  assert.equal(await view.locator(".heading").innerText(), "Cancelled");
  assert.equal(await saveButton(view).count(), 1);
  assert.deepEqual(
    (await saved()).filter((name) => name.startsWith("large.taes.taes")),
    [],
  );
});

test("2 GiB are opened in under 300 MiB", async (t) => {
  run("cmp", [await convert(t, "open", SEALED), PLAIN]);
});

test("damage at the very end is found before anything can be saved", async () => {
  const file = openSync(PLAIN, "r+");
  ftruncateSync(file, 513 << 20);
  closeSync(file);
  taes(["encrypt", PLAIN, "-o", SEALED, "--force", ...WITH_KEY]);
  run("truncate", ["--size=-1", SEALED]);
  const view = await start("open", SEALED);
  assert.equal((await verdict(view)).kind, "damaged");
  assert.equal(await saveButton(view).count(), 0);
});
