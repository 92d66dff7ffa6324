import { onFile } from "./chooser.js";
import { checkSize, Conversion, type Plan } from "./conversion.js";
import { find, onSubmit } from "./dom.js";
import { failure } from "./notice.js";
import { Task } from "./task.js";

/** Runs a view whose form takes any file and some settings, and converts the file as `plan` says. */
export function startFileForm(view: HTMLElement, plan: (file: File) => Plan | Promise<Plan>): void {
  const form = find<HTMLFormElement>(view, "form");
  const task = new Task(find(form, ".task"));
  let chosen: File | undefined;

  onFile(view, (file) => {
    chosen = file instanceof File ? file : undefined;
    void task.run("Looking at the file…", async () => {
      checkSize(file instanceof File ? file : await Promise.reject(file));
      return [];
    });
  });
  // A result must not pass for that of the settings that now stand above it.
  form.addEventListener("input", () => task.clear());
  onSubmit(form, () =>
    task.run("Starting…", async (signal) => {
      if (!chosen) throw failure("usage", "Choose a file first.");
      return new Conversion(task, await plan(chosen)).run(signal);
    }),
  );
}
