// Opening and sealing on the page.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { choose, field, PAGE, press, save, upload, verdict, viewTest } from "./browser.js";
import {
  ANSWERS,
  classic,
  fixture,
  flipped,
  KEY,
  kindOfFailure,
  message,
  noise,
  SCRATCH,
  taes,
  WITH_KEY,
  written,
} from "./command.js";

const KEY_FILE = written("my.key", `${KEY.toString("hex")}\n`);
const PLAIN = noise(3_000_000);
const SEALED = taes(["encrypt", ...WITH_KEY], PLAIN);

async function openWithKey(view, file) {
  await choose(view, file);
  await field(view, "key").setInputFiles(KEY_FILE);
  await press(view, "Open");
}

/** Drops files as the desktop does. */
async function drop(page, files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", {
      type,
      x: 20,
      y: 300,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

viewTest("a dropped file opens by keyboard alone", "open", async (view, page) => {
  await drop(page, [fixture("sealed-v1/password.taes")]);
  await view.locator("[name=password]:focus").waitFor();
  assert.equal(await field(view, "key").isVisible(), false);
  await page.keyboard.type("crème brûlée\n");
  await view.locator("[download]").waitFor();
  for (let stop = 0; stop < 3; stop++) await page.keyboard.press("Tab");
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
  assert.equal(download.suggestedFilename(), "password");
  assert.equal(await field(view, "password").inputValue(), "");
  assert.deepEqual(readFileSync(await download.path()), message(100));
});

viewTest("each kind of secret opens a file of version 2", "open", async (view) => {
  for (const [name, path] of [
    ["key", KEY_FILE],
    ["identity", fixture("sealed-v2/x25519.id")],
    ["identity", fixture("sealed-v2/ssh")],
  ]) {
    await choose(view, fixture("sealed-v2/everyone.taes"));
    await field(view, name).setInputFiles(path);
    await press(view, "Open");
    assert.deepEqual((await save(view)).bytes, message(16_484));
    await field(view, name).setInputFiles([]);
  }
});

viewTest("armor that is pasted from a mail opens, and its text stays text", "open", async (view) => {
  const text = "<img src=x onerror=alert(1)> grüße\n";
  const armor = taes(["encrypt", "--armor", "--password", "pw"], text).toString();
  await view.locator("summary").click();
  await field(view, "armor").fill(`Here it is:\n${armor.replace(/^/gm, "> ")}\nRegards`);
  await field(view, "password").fill("pw");
  await press(view, "Open");
  assert.equal(await view.locator(".preview").textContent(), text);
  assert.deepEqual(await save(view), { name: "message.txt", bytes: Buffer.from(text) });
});

viewTest("a second press keeps the result, and a password can be shown", "seal", async (view, page) => {
  const twice = async (view, button) => {
    await press(view, "Show what I type");
    assert.equal(await field(view, "password").getAttribute("type"), "text");
    assert.equal(await field(view, "password").getAttribute("spellcheck"), "false");
    await press(view, button);
    await view.getByText("Now press Save").waitFor();
    assert.equal(await field(view, "password").inputValue(), "");
    assert.equal(await field(view, "password").getAttribute("type"), "password");
    await press(view, "Show what I type");
    await press(view, button);
    await view.locator("[download]:focus").waitFor();
    return save(view);
  };
  await choose(view, upload("text", "a.txt"));
  for (const name of ["password", "again"]) await field(view, name).fill("pw");
  const { name, bytes } = await twice(view, "Seal");

  await page.locator("nav [href='#open']").click();
  const other = page.locator("[data-view=open]");
  await choose(other, upload(bytes, name));
  await field(other, "password").fill("pw");
  assert.deepEqual(await twice(other, "Open"), { name: "a.txt", bytes: Buffer.from("text") });
});

viewTest("an opened file gets a name that finds its program", "open", async (view) => {
  const zip = (...names) => names.map((name) => `PK\x03\x04${"\0".repeat(26)}${name}`).join("");
  for (const [sealed, plain, name] of [
    ["r.pdf (1).taes", "%PDF-1.7", "r (1).pdf"],
    ["r.csv.taes.asc", "a,b", "r.csv"],
    ["big.asc", "%PDF-1.7", "big.pdf"],
    ["r.csv", "a,b", "opened-r.csv"],
    ["minutes 12.03.taes", "a" + "\xc3\xa9".repeat(9000), "minutes 12.03.txt"],
    ["photo.taes", "\xff\xd8\xff\xe0", "photo.jpg"],
    ["logs.taes", "\x1f\x8b\x08\0", "logs.gz"],
    ["letter.taes", zip("[Content_Types].xml", "word/document.xml"), "letter.docx"],
    ["all.taes", zip("list", "word/list"), "all.zip"],
    ["unknown.taes", "\0\xff", "unknown"],
  ]) {
    await openWithKey(view, upload(taes(["encrypt", ...WITH_KEY], Buffer.from(plain, "latin1")), sealed));
    assert.equal(await view.locator("[download]").getAttribute("download"), name);
  }
});

viewTest("the wrong file, even the page itself, leads to the right one", "open", async (view) => {
  for (const [file, words] of [
    [upload(readFileSync(PAGE), "taes.html"), /is a web page/],
    [upload("Dear all", "letter.txt"), /not a sealed file/],
  ]) {
    await choose(view, file);
    await view.getByText(words).waitFor();
    const { kind, text } = await verdict(view);
    assert.equal(kind, "wrong_format");
    assert.match(text, /ends in \.taes, choose that one/);
    assert.doesNotMatch(text, /classic|damaged|download/);
  }
});

viewTest("what the page seals, the command opens", "seal", async (view) => {
  const recipient = taes(["keygen", "--identity", "-o", "me.id"]).toString();
  await choose(view, upload(PLAIN, "report.pdf"));
  for (const name of ["password", "again"]) await field(view, name).fill("grün 🔑");
  for (const [lock, secret] of [
    ["password", ["--password", "grün 🔑"]],
    ["key", WITH_KEY],
    ["recipients", ["-i", "me.id"]],
  ]) {
    await view.locator(`[value=${lock}]`).check();
    if (lock === "key") await field(view, "key").setInputFiles(KEY_FILE);
    if (lock === "recipients") await field(view, "recipients").fill(`# me\n${recipient}`);
    await press(view, "Seal");
    const { name, bytes } = await save(view);
    assert.equal(name, "report.pdf.taes");
    assert.ok(taes(["decrypt", ...secret], bytes).equals(PLAIN));
  }
});

viewTest("a slip in sealing is named", "seal", async (view, page) => {
  const refused = async (words) => assert.match((await verdict(view)).text, words);
  await press(view, "Seal");
  await refused(/Choose a file/);
  mkdirSync(join(SCRATCH, "folder"));
  await drop(page, [join(SCRATCH, "folder")]);
  await view.getByText("That is a folder").waitFor();
  await drop(page, [KEY_FILE, written("second", "")]);
  await view.getByText("one file at a time").waitFor();

  await choose(view, written("still arriving", ""));
  await press(view, "Seal");
  await refused(/is empty/);

  await choose(view, written("soon gone", "text"));
  for (const [password, again, words] of [
    ["", "", /Choose a password/],
    ["pw", "wp", /differ/],
    ["pw ", "pw ", /ends in a space/],
  ]) {
    await field(view, "password").fill(password);
    await field(view, "again").fill(again);
    await press(view, "Seal");
    await refused(words);
  }
  await view.locator("[value=key]").check();
  await field(view, "key").setInputFiles(KEY_FILE);
  rmSync(join(SCRATCH, "soon gone"));
  await press(view, "Seal");
  await refused(/moved or changed/);
});

viewTest("a wrong secret and damage get the command's verdict, and no plaintext", "open", async (view) => {
  const other = taes(["encrypt", "--key", "ab".repeat(32)], PLAIN);
  for (const [bytes, words] of [
    [other, /key does not fit/],
    [flipped(SEALED, 2_000_000), /damaged or changed/],
    [SEALED.subarray(0, -1), /end of this file is missing/],
    [SEALED.subarray(0, 64 + 16_400), /end of this file is missing/],
  ]) {
    await openWithKey(view, upload(bytes));
    const { kind, text } = await verdict(view);
    assert.equal(kind, kindOfFailure(bytes));
    assert.match(text, words);
  }
});

viewTest("another program's file gets the command's verdict, before any secret is asked for", "open", async (view) => {
  for (const [bytes, words] of [
    [taes(["encrypt", "--mode", "cbc", "--password", "pw"], "text"), /openssl enc/],
    [Buffer.from("age-encryption.org/v1\n-> X25519 AAAA\n"), /an age file/],
    [gzipSync(SEALED.subarray(0, 100)), /compressed data\. Unpack it/],
    [Buffer.from("<!DOCTYPE html><p>Log in"), /web page\. A download/],
    [Buffer.from(`\ufeff${SEALED.toString("latin1", 0, 100)}`, "utf16le"), /saved as text/],
    [Buffer.from(SEALED.toString("latin1", 0, 100).replace("\r\n", "\n"), "latin1"), /as if it were text/],
    [noise(100), /not a sealed file/],
    [Buffer.alloc(0), /empty/],
  ]) {
    await choose(view, upload(bytes));
    await view.getByText(words).waitFor();
    assert.equal((await verdict(view)).kind, kindOfFailure(bytes), String(words));
    assert.equal(await view.locator(".secrets").isVisible(), false);
  }
});

viewTest("a file's name stays text", "open", async (view) => {
  await openWithKey(view, upload(SEALED, "<b id=x>\u202efdp.exe.taes"));
  assert.equal(await view.locator("[download]").innerText(), "Save <b id=x>\ufffdfdp.exe");
  assert.equal(await view.locator("#x").count(), 0);
});

viewTest("work can be cancelled, which ends its worker", "open", async (view, page) => {
  // The header asks for 32 passes over 256 MiB.
  const slow = readFileSync(fixture("sealed-v1/password.taes"));
  slow.writeUInt32BE(256 << 10, 8);
  slow.writeUInt32BE(32, 12);
  await choose(view, upload(slow));
  await field(view, "password").fill("pw");
  const [worker] = await Promise.all([page.waitForEvent("worker"), press(view, "Open")]);
  await Promise.all([worker.waitForEvent("close"), press(view, "Cancel")]);
  assert.equal(await view.locator(".heading").innerText(), "Cancelled");
  await press(view, "Open");
  await field(view, "password").fill("another");
  assert.equal(await view.locator(".heading").innerText(), "Cancelled");
  await openWithKey(view, upload(SEALED));
  assert.ok((await save(view)).bytes.equals(PLAIN));
});

viewTest(
  "a browser that cannot stream to disk refuses a file past its limit at once",
  "seal",
  async (view) => {
    const path = written("large", "");
    truncateSync(path, (512 << 20) + 1);
    await choose(view, path);
    const { kind, text } = await verdict(view);
    assert.equal(kind, "limit");
    assert.match(text, /up to 512 MiB/);
  },
  { init: () => delete window.showDirectoryPicker },
);

viewTest("files of the classic programs are read and written, for study", "classic", async (view) => {
  await view.getByText("For study only").waitFor();
  const convert = async (action, bytes, bits, password, tweak, programs = "usual") => {
    await choose(view, upload(bytes));
    await view.locator(`[value=${action}]`).check();
    await field(view, "password").fill(password);
    await field(view, "tweak").fill(tweak);
    await field(view, "bits").selectOption(String(bits));
    await field(view, "programs").selectOption(programs);
    await press(view, "Run T-AES");
  };
  const plain = noise(1_100_003);
  for (const args of [
    ["128", "pw"],
    ["192", "pw", "twëak"],
  ]) {
    const [theirs, settings] = [classic("encrypt", args, plain), [args[0], args[1], args[2] ?? ""]];
    await convert("decrypt", theirs, ...settings);
    assert.ok((await save(view)).bytes.equals(plain));
    await convert("encrypt", plain, ...settings);
    assert.ok((await save(view)).bytes.equals(theirs));
  }
  const answer = ANSWERS.by_password.findLast((each) => each.tweak_password && each.plaintext.length % 32);
  await convert(
    "decrypt",
    Buffer.from(answer.santos_freitas, "hex"),
    answer.bits,
    answer.password,
    answer.tweak_password,
    "variant",
  );
  assert.equal((await save(view)).bytes.toString("hex"), answer.plaintext);
  for (const [bytes, words] of [
    [SEALED, /is a sealed file/],
    ["age-encryption.org/v1\n", /an age file/],
    ["short", /1 to 15/],
  ]) {
    await convert("decrypt", bytes, 256, "pw", "");
    assert.match((await verdict(view)).text, words);
  }
});
