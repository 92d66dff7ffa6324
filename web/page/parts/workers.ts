import script from "embedded:worker";
import { type Remote, wrap } from "comlink";

import type { Work } from "../worker/index.js";

const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));

let shared: Remote<Work> | undefined;

/** The worker for what is quick and not secret. */
export function sharedWorker(): Remote<Work> {
  return (shared ??= wrap<Work>(new Worker(address)));
}

/** Runs `work` on a worker of its own. When that is done or cancelled, the worker ends, and its secrets with it. */
export async function inWorker<T>(signal: AbortSignal, work: (worker: Remote<Work>) => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const worker = new Worker(address);
  const stopped = new Promise<never>((_, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason as Error));
    worker.addEventListener("error", () => reject(new Error("The work stopped, perhaps for lack of memory.")));
  });
  try {
    return await Promise.race([work(wrap<Work>(worker)), stopped]);
  } finally {
    worker.terminate();
  }
}
