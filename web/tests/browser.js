// The built page in Chromium. A request, a console error or an exception fails the test that met it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { LAUNCH } from "./chromium.js";

export const PAGE = new URL("../../dist/taes.html", import.meta.url);

let browser;
after(async () => (await browser)?.close());

/** Returns the list of all that the page should not have done. */
export function watch(page, address) {
  const faults = [];
  page.context().on("request", (request) => {
    const url = request.url().split("#")[0];
    if (url !== address && !/^(blob|data):/.test(url)) faults.push(`a request for ${url}`);
  });
  page.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.setDefaultTimeout(40_000);
  return faults;
}

/** A test that starts on the view `name`, which it gets with the page. */
export function viewTest(title, name, body, { init, ...options } = {}) {
  test(title, async () => {
    const context = await (await (browser ??= chromium.launch(LAUNCH))).newContext(options);
    try {
      const page = await context.newPage();
      const faults = watch(page, PAGE.href);
      if (init) await page.addInitScript(init);
      await page.goto(`${PAGE}#${name}`);
      await body(page.locator(`[data-view=${name}]`), page, faults);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

export const upload = (bytes, name = "file") => ({ name, mimeType: "", buffer: Buffer.from(bytes) });

export const choose = (view, file) => view.locator(".drop input").setInputFiles(file);

export const field = (view, name) => view.locator(`[name=${name}]`);

export const press = (view, name) => view.getByRole("button", { name, exact: true }).click();

/** The kind and the words of the failure that the view shows. */
export async function verdict(view) {
  const notice = view.locator("[data-kind]");
  const [kind, text] = [await notice.getAttribute("data-kind"), await notice.innerText()];
  assert.equal(await view.locator("[download], .preview").count(), 0, "nothing is offered");
  return { kind, text };
}

/** Saves the result that the view offers. */
export async function save(view) {
  const result = view.locator("[download], [data-kind]");
  assert.equal(await result.getAttribute("data-kind"), null, await result.innerText());
  const [download] = await Promise.all([view.page().waitForEvent("download"), result.click()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}
