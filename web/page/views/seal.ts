import type { SealOptions } from "../../src/index.js";
import { keyIn } from "../parts/chooser.js";
import { field, find } from "../parts/dom.js";
import { startFileForm } from "../parts/file-form.js";
import { failure } from "../parts/notice.js";

export function startSeal(view: HTMLElement): void {
  const form = find<HTMLFormElement>(view, "form");
  const showLock = (): void => {
    for (const part of form.querySelectorAll<HTMLElement>("[data-lock]")) {
      part.hidden = part.dataset.lock !== field(form, "lock").value;
    }
  };
  form.addEventListener("change", showLock);
  showLock();
  startFileForm(view, async (file) => ({
    job: { action: "seal", options: await lockIn(form) },
    file,
    name: `${file.name}.taes`,
    working: "Sealing…",
    heading: "Sealed. Now press Save to keep the copy",
    remark: "Try opening it before you delete the original.",
  }));
}

async function lockIn(form: HTMLFormElement): Promise<SealOptions> {
  const lock = field(form, "lock").value;
  if (lock === "key") {
    const keyFile = await keyIn(field(form, "key"));
    if (!keyFile) throw failure("usage", "Choose a key file.");
    return { keyFile };
  }
  const text = field(form, lock).value;
  if (!text.trim()) throw failure("usage", lock === "password" ? "Choose a password." : "Paste a public key.");
  if (lock === "recipients") return { recipients: text };
  if (text !== field(form, "again").value) throw failure("usage", "The two passwords differ. Type them again.");
  return { password: text };
}
