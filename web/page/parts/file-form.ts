import { onFile } from "./chooser.js";
import { checkSize, Conversion, type Plan } from "./conversion.js";
import { find, onSubmit } from "./dom.js";
import { failure } from "./notice.js";
import { forgetPasswords } from "./passwords.js";
import { Task } from "./task.js";

/**
 * Runs a view whose form takes any file and some settings, and converts the file as `plan` says. Unless told otherwise,
 * it forgets a password that has worked.
 */
export function startFileForm(
  view: HTMLElement,
  plan: (file: File) => Plan | Promise<Plan>,
  { forgets = true } = {},
): void {
  const form = find<HTMLFormElement>(view, "form");
  const task = new Task(find(form, ".task"));
  let chosen: File | undefined;

  onFile(view, (file) => {
    chosen = file instanceof File ? file : undefined;
    void task.run("Looking at the file…", () => {
      if (file instanceof Error) throw file;
      checkSize(file);
      return [];
    });
  });
  form.addEventListener("input", () => task.outdate());
  onSubmit(form, () => {
    if (task.pointToResult()) return;
    void task.run("Starting…", async (signal) => {
      if (!chosen) throw failure("usage", "Choose a file first.");
      // A browser does not notice that an empty file has grown, and a download is often empty until it ends.
      if (chosen.size === 0)
        throw failure("usage", "This file is empty. If it is still arriving, wait, and choose it again.");
      const result = await new Conversion(task, await plan(chosen)).run(signal);
      if (forgets) forgetPasswords(form);
      return result;
    });
  });
}
