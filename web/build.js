// Makes the npm package in build/, and the page in ../dist/. `make web` has put the module and the licences in place.

import { createHash } from "node:crypto";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8");

const version = read("../Cargo.toml").match(/^version = "(.*)"/m)[1];

/** @type {Record<string, import("esbuild").OnLoadResult>} */
const embedded = { module: { loader: "binary", contents: gzipSync(readFileSync("module/taes_web_bg.wasm")) } };

/**
 * One file, with all that `entry` imports.
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 */
async function bundle(entry, options) {
  const plugin = {
    name: "embedded",
    setup(hooks) {
      hooks.onResolve({ filter: /^embedded:/ }, ({ path }) => ({ path: path.split(":")[1], namespace: "embedded" }));
      hooks.onLoad({ filter: /./, namespace: "embedded" }, ({ path }) => embedded[path]);
    },
  };
  const usual = { bundle: true, write: false, target: "es2022", plugins: [plugin] };
  return (await build({ entryPoints: [entry], ...usual, ...options })).outputFiles[0].text;
}

async function makePackage() {
  writeFileSync("build/index.js", await bundle("src/index.ts", { format: "esm" }));
  const manifest = {
    name: "taes",
    version,
    description: "Sealed files as streams, and T-AES, for browsers and Node",
    license: "MIT OR Apache-2.0",
    type: "module",
    exports: { types: "./types/index.d.ts", default: "./index.js" },
    engines: { node: ">=20" },
    sideEffects: false,
  };
  writeFileSync("build/package.json", JSON.stringify(manifest, null, 2) + "\n");
  for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) copyFileSync(`../${name}`, `build/${name}`);
  // The rest of the manual is not in the package, so links to it become plain words.
  const manual = read("../docs/web.md").split("## The package")[1].split("## Speed")[0];
  writeFileSync("build/README.md", `# taes\n\n${manifest.description}.${manual.replace(/\[(.*?)]\(.*?\)/g, "$1")}`);
}

/** @param {string} text */
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** @param {string} text */
const hashed = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

async function makePage() {
  embedded.worker = { loader: "text", contents: await bundle("page/worker/index.ts", { format: "iife" }) };
  const script = await bundle("page/main.ts", { format: "iife" });
  const style = await bundle("page/style/index.css", {});
  const policy = [
    "default-src 'none'",
    `script-src ${hashed(script)} 'wasm-unsafe-eval'`,
    `style-src ${hashed(style)}`,
    "worker-src blob:",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const comlink = `The page also holds Comlink, by Google Inc.\n\n${read("node_modules/comlink/LICENSE")}`;
  const licences = [read("../LICENSE-MIT"), read("build/LICENSES-DEPENDENCIES.txt"), comlink];
  const parts = {
    version,
    policy: policy.join("; "),
    style: `<style>${style}</style>`,
    script: `<script>${script}</script>`,
    licences: escaped(licences.join("\n\n")),
  };
  /** @param {string} path */
  const filled = (path) => read(`page/${path}`).replace(/{{\s*(\S+?)\s*}}/g, (_, name) => parts[name] ?? filled(name));
  writeFileSync("../dist/taes.html", filled("index.html"));
}

await makePackage();
await makePage();
