import { field, find } from "../parts/dom.js";
import { startFileForm } from "../parts/file-form.js";
import { failure } from "../parts/notice.js";
import { sharedWorker } from "../parts/workers.js";
import type { Classic } from "../worker/files.js";

export function startClassic(view: HTMLElement): void {
  const form = find<HTMLFormElement>(view, "form");
  startFileForm(view, async (file) => {
    const classic: Classic = {
      bits: Number(field(form, "bits").value) as Classic["bits"],
      password: field(form, "password").value,
      tweakPassword: field(form, "tweak").value,
      isVariant: field(form, "programs").value === "variant",
    };
    if (!classic.password) throw failure("usage", "Give a password.");
    const action = field(form, "action").value === "encrypt" ? "encrypt" : "decrypt";
    if (action === "decrypt" && (await isSealed(file))) {
      throw failure("usage", "This is a sealed file, which T-AES would turn into garbage. Take it to “Open”.");
    }
    return {
      job: { action, classic },
      file,
      name: `${action}ed-${file.name}`,
      working: "Running T-AES…",
      heading: "Done, but not checked",
      remark: "T-AES cannot tell whether the passwords and settings were right. Keep the original.",
    };
  });
}

async function isSealed(file: File): Promise<boolean> {
  const needs = sharedWorker().inspect(file);
  return Boolean(await needs.catch(() => undefined));
}
