// Turning one file into another, and offering the result.

import { proxy, transfer } from "comlink";

import type { Bytes } from "../../src/bytes.js";
import type { Job } from "../worker/files.js";
import { fileName, make, size } from "./dom.js";
import { canSaveToFolder, chooseFolder, newFile, removeIfEmpty } from "./folder.js";
import { START, withExtension } from "./names.js";
import { explain, failure, notice } from "./notice.js";
import type { Task } from "./task.js";
import { inWorker } from "./workers.js";

/** The result of a larger file is not held in memory. It goes straight to the disk, where the browser allows that. */
const MOST_IN_MEMORY = 512 << 20;
const MOST_SHOWN = 64 << 10;

/** Throws if this browser cannot take the file. */
export function checkSize(file: Blob): void {
  if (file.size <= MOST_IN_MEMORY || canSaveToFolder()) return;
  throw failure(
    "limit",
    `In this browser the page takes up to ${size(MOST_IN_MEMORY)}, and this file has ${size(file.size)}. ` +
      "Use Chrome or Edge on a computer, or the taes command.",
  );
}

export interface Plan {
  job: Job;
  file: Blob;
  /** The name to offer for the result. That of an opened file gets an extension if it has none. */
  name: string;
  /** The words for the work while it runs, and for its success. */
  working: string;
  heading: string;
  remark: string;
}

/** The result that each task offers. The browser holds it in memory until its address is revoked. */
const offered = new WeakMap<Task, string>();

export class Conversion {
  readonly #task: Task;
  readonly #plan: Plan;
  readonly #warnings = new Set<string>();

  constructor(task: Task, plan: Plan) {
    this.#task = task;
    this.#plan = plan;
  }

  /** Nothing is offered until all has gone well, and so no plaintext before the whole file has authenticated. */
  async run(signal: AbortSignal): Promise<Node[]> {
    const { file, heading, remark, working } = this.#plan;
    checkSize(file);
    URL.revokeObjectURL(offered.get(this.#task) ?? "");
    const offer = await (file.size <= MOST_IN_MEMORY ? this.#inMemory(signal, working) : this.#forDisk(signal));
    return [notice("good", heading, remark, ...this.#warnings, ...offer)];
  }

  async #inMemory(signal: AbortSignal, working: string): Promise<Node[]> {
    const parts: Blob[] = [];
    await this.#work("convert", signal, working, (piece) => parts.push(new Blob([piece])));
    const result = new Blob(parts, { type: "application/octet-stream" });
    const name = this.#name(new Uint8Array(await result.slice(0, START).arrayBuffer()));
    const link = make("a", "button primary", "Save ", fileName(name));
    link.href = URL.createObjectURL(result);
    link.download = name;
    offered.set(this.#task, link.href);
    return [link, ...(this.#plan.job.action === "open" ? await preview(result) : [])];
  }

  async #forDisk(signal: AbortSignal): Promise<Node[]> {
    const start = await this.#work("check", signal, "Checking the file…", () => undefined);
    return this.#folderOffer(this.#name(start ?? new Uint8Array()));
  }

  #name(start: Uint8Array): string {
    const { job, name } = this.#plan;
    return job.action === "open" ? withExtension(name, start.subarray(0, START)) : name;
  }

  #folderOffer(name: string): Node[] {
    const button = make("button", "primary", "Save ", fileName(name), " in a folder…");
    button.type = "button";
    button.addEventListener("click", () => {
      const chosen = chooseFolder().catch(notWritten);
      void this.#task.run("Saving…", async (signal) => {
        try {
          const folder = await chosen;
          if (!folder) return [notice("plain", "Nothing was saved", ...this.#folderOffer(name))];
          const saved = await this.#save(folder, name, signal);
          const words = [fileName(saved), " is complete, in the folder ", fileName(folder.name), "."];
          return [notice("good", "Saved", make("p", "", ...words))];
        } catch (error) {
          const failed = explain(error);
          failed.append(...this.#folderOffer(name));
          return [failed];
        }
      });
    });
    const hint =
      "It is large, so it is written straight to a folder, where it replaces nothing. The browser refuses " +
      "Downloads, Documents and Desktop themselves: choose a folder inside one, or make a new one there.";
    return [make("p", "", hint), button];
  }

  /** The browser writes to a file of its own, which takes the name only on `close`. Until then that is an empty file. */
  async #save(folder: FileSystemDirectoryHandle, name: string, signal: AbortSignal): Promise<string> {
    const handle = await newFile(folder, name).catch(notWritten);
    const stay = (event: Event): void => event.preventDefault();
    let output: FileSystemWritableFileStream | undefined;
    addEventListener("beforeunload", stay);
    try {
      const opened = (output = await handle.createWritable().catch(notWritten));
      await this.#work("convert", signal, "Saving…", (piece) => opened.write(piece).catch(notWritten));
      this.#task.progress("The browser is finishing the file…");
      await opened.close().catch(notWritten);
      return handle.name;
    } catch (error) {
      await output?.abort().catch(() => undefined);
      await removeIfEmpty(folder, handle).catch(() => undefined);
      throw error;
    } finally {
      removeEventListener("beforeunload", stay);
    }
  }

  #work(
    kind: "check" | "convert",
    signal: AbortSignal,
    label: string,
    take: (piece: Bytes) => unknown,
  ): Promise<Bytes | void> {
    const { job, file } = this.#plan;
    this.#task.progress(label);
    const receiver = proxy({
      async take(piece: Bytes) {
        await take(piece);
        return transfer(piece, [piece.buffer]);
      },
      warn: (message: string) => void this.#warnings.add(message),
      progress: (done: number) => {
        if (!signal.aborted) this.#task.progress(`${label} ${size(done)} of ${size(file.size)}`, done / file.size);
      },
    });
    return inWorker<Bytes | void>(signal, (worker) => worker[kind](job, file, receiver));
  }
}

function notWritten({ message }: Error): never {
  throw failure(
    "write",
    `Check that the disk has room and may be written, and try again. The browser said: ${message}`,
  );
}

/** A short text is shown at once, since a message is often all that there is. */
async function preview(result: Blob): Promise<Node[]> {
  if (result.size === 0 || result.size > MOST_SHOWN) return [];
  const text = await result.text();
  if (/[\0\ufffd]/.test(text)) return [];
  const shown = make("pre", "preview", text);
  shown.tabIndex = 0;
  return [shown];
}
