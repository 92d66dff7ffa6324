// Two blocks as the standard draws them, and the bits in which they differ.

import { make } from "../parts/dom.js";
import type { Pair } from "./positions.js";

export function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function matrices(name: string, { a, b, difference }: Pair): HTMLElement[] {
  const byte = (block: string, index: number): string => block.slice(2 * index, 2 * index + 2);
  const table = (caption: string, content: (index: number) => Node | string): HTMLElement => {
    const cell = (index: number): HTMLElement =>
      make("td", byte(difference.xor, index) === "00" ? "" : "differs", content(index));
    const rows = [0, 1, 2, 3].map((row) => make("tr", "", ...[0, 4, 8, 12].map((column) => cell(row + column))));
    return make("table", "matrix", make("caption", "", caption), make("tbody", "", ...rows));
  };
  return [
    table(`${name} A`, (index) => byte(a, index)),
    table(`${name} B`, (index) => byte(b, index)),
    table("Bits that differ", (index) => bits(parseInt(byte(difference.xor, index), 16))),
  ];
}

/** Eight marks, the highest bit first. One that differs is solid. */
function bits(byte: number): HTMLElement {
  const digits = Array.from(byte.toString(2).padStart(8, "0"));
  const element = make("span", "bits", ...digits.map((digit) => make("i", digit === "1" ? "set" : "")));
  element.setAttribute("role", "img");
  element.ariaLabel = digits.join("");
  return element;
}
