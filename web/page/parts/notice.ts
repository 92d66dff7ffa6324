// What the page says about a result. Each tone has a sign and a heading of its own, besides its colour.

import { make } from "./dom.js";

const HEADINGS: Record<string, string> = {
  usage: "Check what you entered",
  read: "The file cannot be read",
  write: "The result could not be saved",
  wrong_format: "This page cannot open this file",
  wrong_secret: "That does not open this file",
  damaged: "This file is damaged",
  limit: "This is too much for this page",
};

export function notice(tone: "good" | "bad" | "plain", heading: string, ...more: (Node | string)[]): HTMLElement {
  const parts = more.map((part) => (typeof part === "string" ? make("p", "", part) : part));
  return make("div", `notice ${tone}`, make("p", "heading", heading), ...parts);
}

/** A failure that the page finds itself. Like the worker's, it has its kind as its name. */
export function failure(kind: "usage" | "write" | "limit", message: string): Error {
  return Object.assign(new Error(message), { name: kind });
}

export function explain(error: unknown): HTMLElement {
  const { name, message } = error instanceof Error ? error : new Error(String(error));
  if (name === "AbortError") return notice("plain", "Cancelled", "The work did not finish, and has no result.");
  const element = notice("bad", HEADINGS[name] ?? "That did not work", message);
  element.dataset.kind = name;
  return element;
}
