import type { Needs, OpenOptions } from "../../src/index.js";
import { keyIn, onFile, showChosen } from "../parts/chooser.js";
import { checkSize, Conversion } from "../parts/conversion.js";
import { field, find, onSubmit } from "../parts/dom.js";
import { openedName } from "../parts/names.js";
import { failure } from "../parts/notice.js";
import { forgetPasswords } from "../parts/passwords.js";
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
        .catch(armor.value ? aboutText : (error: Error) => aboutFile(error, file));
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
    if (!chosen || task.pointToResult()) return;
    const { file, needs } = chosen;
    void task.run("Opening…", async (signal) => {
      const result = await new Conversion(task, {
        job: { action: "open", options: await secretsIn(form, needs) },
        file,
        name: openedName(file.name),
        working: "Opening…",
        heading: "Unlocked. Now press Save to keep it",
        remark: "The file is whole, and has not changed since it was sealed. That does not prove who sealed it.",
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

/** A file by another name is most likely just the wrong one, such as this page, which came in the same mail. */
function aboutFile(error: Error, { name }: File): never {
  if (error.name === "wrong_format" && !/\.taes\b/i.test(name)) {
    if (/\.html?$/i.test(name)) error.message = "This is a web page, like the one that you are looking at.";
    // The package's advice on a format that it does not know is for programmers.
    error.message = error.message.replace(/^(This is not a sealed file\.).*/, "$1");
    error.message += " If you were sent a file whose name ends in .taes, choose that one.";
  }
  throw error;
}

function aboutText(error: Error): never {
  if (error.name === "wrong_format")
    error.message += " Sealed text starts with the line “BEGIN TAES SEALED FILE”: paste all of it.";
  throw error;
}
