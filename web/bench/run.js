// Prints the table of docs/web.md.

import { build } from "esbuild";
import { chromium } from "playwright-core";

import { LAUNCH } from "../tests/chromium.js";
import { measure } from "./measure.js";

async function inChromium() {
  const options = { entryPoints: ["bench/measure.js"], bundle: true, write: false, globalName: "bench" };
  const [script] = (await build(options)).outputFiles;
  const browser = await chromium.launch(LAUNCH);
  try {
    const page = await browser.newPage();
    // WebCrypto serves a page from a file, and not a blank one.
    await page.goto(new URL("../build/package.json", import.meta.url).href);
    return await page.evaluate(`${script.text}; bench.measure()`);
  } finally {
    await browser.close();
  }
}

/** @param {[string, number, number]} row */
const cell = ([, ours, theirs]) => `${Math.round(ours)}, ${Math.round(theirs)}: ${(ours / theirs).toFixed(1)}`;

const [node, browser] = [await measure(), await inChromium()];
console.log("| MB/s: ours, the peer's, and the ratio | Node | Chromium |\n|---|--:|--:|");
node.forEach((row, index) => console.log(`| ${row[0]} | ${cell(row)} | ${cell(browser[index])} |`));
