// What build.js puts into the scripts.

declare module "embedded:module" {
  /** The WebAssembly module, in gzip. */
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "embedded:worker" {
  /** The script of page/worker/. */
  const text: string;
  export default text;
}
