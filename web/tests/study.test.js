// The views of the cipher show the values of `taes trace` and `taes stat`.

import assert from "node:assert/strict";

import { choose, field, press, upload, verdict, viewTest } from "./browser.js";
import { report, taes } from "./command.js";

/** The three matrices in `part`, as hex, and which bytes are marked. */
const matrices = (view, part) =>
  view.locator(`${part} table`).evaluateAll((tables) =>
    tables.map(({ rows }) => {
      const cells = Array.from({ length: 16 }, (_, index) => rows[index % 4].cells[index >> 2]);
      const marks = (cell) => Array.from(cell.querySelectorAll("i"), (mark) => Number(mark.matches(".set"))).join("");
      return cells.map((cell) => cell.textContent || parseInt(marks(cell), 2).toString(16).padStart(2, "0")).join("");
    }),
  );

viewTest("the rounds end in the answers of FIPS 197, for each key size", "rounds", async (view) => {
  for (const [bits, rounds, answer] of [
    [128, 10, "69c4e0d86a7b0430d8cdb78070b4c55a"],
    [192, 12, "dda97ca4864cdfe06eaf70a0ec0d7191"],
    [256, 14, "8ea2b7ca516745bfeafc49904b496089"],
  ]) {
    await field(view, "bits").selectOption(String(bits));
    await view.locator(`[name=position][max="${4 * rounds}"]`).press("End");
    assert.equal((await matrices(view, ".states"))[0], answer);
    await press(view, "Go to the tweak");
    assert.match(await view.locator(".step").innerText(), new RegExp(`^Round ${rounds / 2} of ${rounds}: .*tweak`));
    assert.equal(await view.locator(".states .differs").count(), 3);
    await press(view, "← Back");
    assert.equal(await view.locator(".states .differs").count(), 0);
  }
});

for (const [direction, varied] of [
  ["encrypt", "block"],
  ["decrypt", "key"],
  ["decrypt", "tweak"],
]) {
  viewTest(`each step is the command's: ${direction}, with another ${varied}`, "rounds", async (view) => {
    const values = {
      key: "2b7e151628aed2a6abf7158809cf4f3c",
      block: "3243f6a8885a308d313198a2e0370734",
      tweak: "ff".repeat(16),
    };
    const other = "0123456789abcdef".repeat(2);
    const options = Object.entries({ ...values, [`other-${varied}`]: other }).flatMap(([name, hex]) => [
      `--${name}`,
      hex,
    ]);
    const { a, b, difference } = report(
      "trace",
      "compare",
      ...options,
      ...(direction === "decrypt" ? ["--decrypt"] : []),
    );
    await field(view, "direction").selectOption(direction);
    await view.locator(`[value=${varied}]`).check();
    for (const [name, hex] of Object.entries(values)) await field(view, name).fill(hex);
    await field(view, "other").fill("0123");
    assert.match((await verdict(view)).text, new RegExp(`B’s ${varied} has 4 digits`));
    await field(view, "other").fill(other);
    await view.locator(".stage:not(.stale)").waitFor();
    await field(view, "position").press("Home");

    for (const [round, { steps, round_key, tweak_enters }] of a.rounds.entries()) {
      const [theirs, apart] = [b.rounds[round], difference.rounds[round]];
      for (const [index, { state }] of steps.entries()) {
        await press(view, "Next →");
        assert.deepEqual(await matrices(view, ".states"), [state, theirs.steps[index].state, apart.steps[index].xor]);
      }
      assert.deepEqual(await matrices(view, ".keys"), [round_key, theirs.round_key, apart.round_key.xor]);
      const plain = "d4d1c6f87c839d87caf2b8bc11f915bc";
      const entry = await view.locator(".entry").textContent();
      assert.equal(entry.includes(`${plain}\n+ ${values.tweak}\n= ${round_key}`), tweak_enters);
    }
  });
}

/** Each mode's pixels, without their opacity. */
const pictures = (view) =>
  view.locator(".gallery canvas").evaluateAll((canvases) =>
    canvases.map((canvas) => {
      const copy = new OffscreenCanvas(256, 256).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      return Array.from(copy.getImageData(0, 0, 256, 256).data.slice(0, 8192));
    }),
  );

const drawn = (bytes) => Array.from(bytes, (byte, index) => (index % 4 === 3 ? 255 : byte));

viewTest(
  "a picture is encrypted as the command does it, and a pixel spreads as each mode says",
  "pictures",
  async (view, page) => {
    await choose(view, upload("no picture"));
    assert.match((await verdict(view)).text, /no picture that this browser can read/);
    const white = await page.evaluate(() => Object.assign(document.createElement("canvas"), { width: 5 }).toDataURL());
    await choose(view, upload(Buffer.from(white.split(",")[1], "base64"), "mine.png"));
    const isWhite = () => {
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(document.querySelector(".original"), 0, 0);
      return copy.getImageData(0, 0, 1, 1).data[0] === 255;
    };
    while (!(await page.evaluate(isWhite)));

    // The page's key is the first that seed 1 draws, as the attack's is.
    const key = report("stat", "square", "--seed", "1", "--cipher", "taes", "--given", "5").ciphers.taes.drawn_key;
    const encrypted = (...options) =>
      drawn(taes(["encrypt", "--key", key, ...options], Buffer.alloc(8192, 255)).subarray(0, 8192));
    const [ecb, fixed, counting, ctr, xts, hctr2] = await pictures(view);
    assert.deepEqual(ecb, encrypted("--mode", "ecb"));
    assert.deepEqual(hctr2, encrypted("--mode", "hctr2", "--sector-size", "4096"));
    const blocks = (bytes) =>
      new Set(Array.from({ length: 512 }, (_, at) => bytes.slice(16 * at, 16 * at + 16).join())).size;
    assert.deepEqual([fixed, counting, ctr, xts].map(blocks), [1, 512, 512, 512]);
    assert.deepEqual(fixed.slice(0, 16), counting.slice(0, 16));

    await press(view, "Change it");
    await view.getByText("One bit changed 1 byte.").waitFor();
    const changed = (await view.locator(".figures").allInnerTexts()).map((text) => Number(text.replace(/\D/g, "")));
    assert.deepEqual(
      changed.map((bytes) => 2 ** Math.ceil(Math.log2(bytes))),
      [16, 16, 16, 1, 16, 4096],
    );
  },
);

viewTest("the histogram grows into the command's, at any number of rounds", "statistics", async (view) => {
  const part = view.locator(".distances");
  for (const [bits, rounds, heading] of [
    [128, 10, "It looks random"],
    [128, 7, "Not random"],
    [256, 8, "Not random"],
  ]) {
    const theirs = report("stat", "--seed", "1", "--keys", "400", "--bits", String(bits), "--rounds", String(rounds));
    await field(part, "bits").selectOption(String(bits));
    await field(part, "rounds").fill(String(rounds));
    await part.locator("progress[value]").waitFor();
    assert.ok(Number((await part.locator("dd").first().innerText()).replace(",", "")) < theirs.samples);
    assert.equal(await part.locator(".heading").innerText(), heading);
    const readings = [theirs.samples.toLocaleString("en"), theirs.mean.toFixed(4), theirs.std_dev.toFixed(4)];
    assert.deepEqual(await part.locator("dd").allInnerTexts(), readings);
  }
});

viewTest("the Square attack finds the command's key, and nothing in a control", "statistics", async (view) => {
  const part = view.locator(".square");
  await field(view, "seed").fill("another");
  for (const [cipher, heading] of [
    ["taes", "Broken"],
    ["xts", "Nothing found"],
  ]) {
    const theirs = report("stat", "square", "--seed", "another", "--cipher", cipher).ciphers[cipher];
    await field(part, "cipher").selectOption(cipher);
    await press(part, "Attack");
    assert.equal(await part.locator(".heading").innerText(), heading);
    assert.deepEqual((await part.locator("dd").allInnerTexts()).slice(0, 2), [
      theirs.drawn_key,
      theirs.found_key ?? "none",
    ]);
    assert.ok((await part.innerText()).includes(`${theirs.guesses.toLocaleString("en")} guesses`));
  }
  await field(part, "given").selectOption("0");
  await press(part, "Attack");
  await part.getByText("Search 1 of 3").waitFor();
  await press(part, "Cancel");
  assert.equal(await part.locator(".heading").innerText(), "Cancelled");
});
