import { proxy } from "comlink";

import { field, make, onSubmit, find } from "../parts/dom.js";
import { notice } from "../parts/notice.js";
import { Task } from "../parts/task.js";
import { inWorker } from "../parts/workers.js";
import type { Trial } from "../worker/study.js";

export function startSquare(form: HTMLFormElement, seed: HTMLInputElement): void {
  const task = new Task(find(form, ".task"));
  for (const settings of [form, seed]) settings.addEventListener("input", () => task.outdate());
  onSubmit(form, () =>
    task.run("Starting…", async (signal) => {
      const terms = {
        cipher: field(form, "cipher").value,
        given: Number(field(form, "given").value),
        seed: seed.value,
      };
      const show = proxy((search: number, share: number) => {
        if (!signal.aborted) task.progress(`Search ${search} of 3: guessing the keys of one column…`, share);
      });
      return [report(await inWorker(signal, (worker) => worker.attack(terms, show)))];
    }),
  );
}

function report({ broken, drawn_key, found_key, guesses, searches }: Trial): HTMLElement {
  const line = (name: string, value: string): HTMLElement =>
    make("div", "", make("dt", "", name), make("dd", "", value));
  const lines = make(
    "dl",
    "keys-found",
    line("The secret key", drawn_key),
    line("The key that it found", found_key ?? "none"),
    ...searches.map(({ tried, of }, index) =>
      line(`Search ${index + 1}`, `${tried.toLocaleString("en")} guesses, of ${of.toLocaleString("en")}`),
    ),
  );
  const cost = `${guesses.toLocaleString("en")} guesses`;
  return broken
    ? notice("bad", "Broken", `It took ${cost}. The key also decrypts a message that the attack never saw.`, lines)
    : notice("good", "Nothing found", `None of ${cost} showed the zero sums.`, lines);
}
