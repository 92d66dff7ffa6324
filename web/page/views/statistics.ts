import { field, find } from "../parts/dom.js";
import { startDistances } from "./distances.js";
import { startSquare } from "./square.js";

export function startStatistics(view: HTMLElement): void {
  startDistances(find(view, ".distances"));
  startSquare(find(view, ".square"), field(view, "seed"));
}
