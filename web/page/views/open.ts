import type { Needs, OpenOptions } from "../../src/index.js";
import { keyIn, onFile, showChosen } from "../parts/chooser.js";
import { checkSize, Conversion } from "../parts/conversion.js";
import { field, find, forgetPasswords, onSubmit } from "../parts/dom.js";
import { failure } from "../parts/notice.js";
import { Task } from "../parts/task.js";
import { sharedWorker } from "../parts/workers.js";

const KINDS = ["password", "key", "identity"] as const;

export function startOpen(view: HTMLElement): void {
  const form = find<HTMLFormElement>(view, "form");
  const secrets = find(form, ".secrets");
  const armor = field(form, "armor");
  const task = new Task(find(form, ".task"));
  let chosen: { file: File; needs: Needs } | undefined;

  function forget(): void {
    chosen = undefined;
    secrets.hidden = true;
    forgetPasswords(form);
    task.clear();
  }

  /** Asks for just the kinds of secret that the file opens with. */
  async function inspect(file: File | Error): Promise<void> {
    forget();
    await task.run("Looking at the file…", async (signal) => {
      if (file instanceof Error) throw file;
      checkSize(file);
      const needs = await sharedWorker()
        .inspect(file)
        .catch(armor.value ? aboutText : undefined);
      signal.throwIfAborted();
      chosen = { file, needs };
      for (const kind of KINDS) find(form, `[data-needs=${kind}]`).hidden = !needs[kind];
      find(form, ".several").hidden = KINDS.filter((kind) => needs[kind]).length < 2;
      secrets.hidden = false;
      if (document.activeElement !== armor) find(secrets, "[data-needs]:not([hidden]) input").focus();
      return [];
    });
  }

  onFile(view, (file) => {
    armor.value = "";
    void inspect(file);
  });
  armor.addEventListener("input", () => {
    showChosen(view, undefined);
    if (armor.value.trim()) void inspect(new File([armor.value], "message.taes"));
    else forget();
  });
  secrets.addEventListener("input", () => chosen && task.outdate());
  onSubmit(form, () => {
    if (!chosen) return;
    const { file, needs } = chosen;
    void task.run("Opening…", async (signal) => {
      const result = await new Conversion(task, {
        job: { action: "open", options: await secretsIn(form, needs) },
        file,
        name: /.\.taes$/i.test(file.name) ? file.name.slice(0, -".taes".length) : `opened-${file.name}`,
        working: "Opening…",
        heading: "The file is whole, and has opened",
        remark: "It has not changed since it was sealed. That does not prove who sealed it.",
      }).run(signal);
      forgetPasswords(form);
      return result;
    });
  });
}

/** A field that is hidden may still hold the key of an earlier file. */
async function secretsIn(form: HTMLFormElement, needs: Needs): Promise<OpenOptions> {
  const options = {
    password: (needs.password && field(form, "password").value) || undefined,
    keyFile: needs.key ? await keyIn(field(form, "key")) : undefined,
    identity: needs.identity ? await keyIn(field(form, "identity")) : undefined,
  };
  if (Object.values(options).every((secret) => secret === undefined)) {
    throw failure("usage", "Give the password or the key that the file asks for.");
  }
  return { ...options, passphrase: field(form, "passphrase").value || undefined };
}

function aboutText(error: Error): never {
  if (error.name === "wrong_format")
    error.message += " Sealed text starts with the line “BEGIN TAES SEALED FILE”: paste all of it.";
  throw error;
}
