// What holds for the page as a whole.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";

import axe from "axe-core";

import { choose, PAGE, viewTest } from "./browser.js";
import { fixture } from "./command.js";

test("it is under 2 MB, and has the licences of what it holds", () => {
  const page = readFileSync(PAGE);
  assert.ok(page.length < 2_000_000, String(page.length));
  for (const words of ["\nargon2 ", "\nwasm-bindgen ", "Comlink"]) assert.ok(page.includes(words), words);
});

viewTest("its policy lets no request out, from the page or a worker", "open", async (_, page, faults) => {
  let requests = 0;
  const server = createServer((_, response) => response.end(String(++requests))).listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = `http://127.0.0.1:${server.address().port}/`;
  const outcomes = await page.evaluate(async (address) => {
    const fetching = `fetch("${address}", { mode: "no-cors" }).then(() => "sent", () => "refused").then(postMessage)`;
    const worker = new Worker(URL.createObjectURL(new Blob([fetching])));
    const loading = (tag) =>
      new Promise((done) => {
        const handlers = { onload: () => done("sent"), onerror: () => done("refused") };
        document.body.append(Object.assign(document.createElement(tag), handlers, { src: address }));
      });
    return Promise.all([
      fetch(address, { mode: "no-cors" }).then(
        () => "sent",
        () => "refused",
      ),
      new Promise((done) => (worker.onmessage = ({ data }) => done(data))),
      loading("img"),
      loading("script"),
    ]);
  }, address);
  server.close();
  assert.deepEqual([outcomes, requests], [Array(4).fill("refused"), 0]);
  // This is also the control for all other tests: they would have noticed.
  assert.ok(faults.splice(0).some((fault) => /Content Security Policy/.test(fault)));
});

/** What brings each view into a state with all its parts. */
const VIEWS = {
  open: async (view) => {
    await choose(view, fixture("sealed-v2/everyone.taes"));
    await view.getByRole("button", { name: "Open", exact: true }).click();
    await view.locator(".notice").waitFor();
  },
  seal: () => undefined,
  rounds: async (view) => {
    await view.locator(".matrix").first().waitFor();
    await view.getByText("Go to the tweak").click();
  },
  pictures: async (view) => {
    await view.getByText("Change it").click();
    await view.getByText("changed 1 byte").waitFor();
  },
  statistics: async (view) => {
    await view.getByRole("button", { name: "Attack" }).click();
    await view.locator(".notice").nth(1).waitFor();
  },
  classic: () => undefined,
};

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 320],
]) {
  viewTest(
    `each view passes axe's checks of access, and fits: ${colorScheme}, ${width} pixels wide`,
    "open",
    async (_, page) => {
      await page.evaluate(axe.source);
      for (const [name, prepare] of Object.entries(VIEWS)) {
        await page.locator(`nav [href="#${name}"]`).press("Enter");
        await prepare(page.locator(`[data-view=${name}]:visible`));
        const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
        assert.deepEqual(
          violations.map(({ id, nodes }) => `${name}: ${id}: ${nodes[0].html}`),
          [],
        );
        assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, name);
      }
    },
    { colorScheme, viewport: { width, height: 700 } },
  );
}
