import compressed from "embedded:module";
import instantiate from "../module/taes_web.js";
import { TaesError } from "./error.js";

let loading: Promise<WebAssembly.Memory> | undefined;

/** Starts the module, the first time. It is part of this script, so nothing is fetched. */
export function load(): Promise<WebAssembly.Memory> {
  return (loading ??= start());
}

async function start(): Promise<WebAssembly.Memory> {
  try {
    const reader = new Blob([compressed]).stream().pipeThrough(new DecompressionStream("gzip"));
    const { memory } = await instantiate({ module_or_path: await new Response(reader).arrayBuffer() });
    return memory;
  } catch (cause) {
    const why = "WebAssembly with SIMD does not run here. Use a current browser, or allow WebAssembly in this one.";
    throw new TaesError("other", why, { cause });
  }
}

/** Lends an object of the module to `work`, and then frees it, which wipes its secrets. */
export async function lend<O extends { free(): void }, T>(object: O, work: (object: O) => T | Promise<T>): Promise<T> {
  try {
    return await work(object);
  } finally {
    object.free();
  }
}
