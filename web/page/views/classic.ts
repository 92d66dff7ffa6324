import type { Plan } from "../parts/conversion.js";
import { field, find } from "../parts/dom.js";
import { startFileForm } from "../parts/file-form.js";
import { failure } from "../parts/notice.js";
import { sharedWorker } from "../parts/workers.js";
import type { Classic } from "../worker/files.js";

export function startClassic(view: HTMLElement): void {
  const form = find<HTMLFormElement>(view, "form");
  const plan = async (file: File): Promise<Plan> => {
    const classic: Classic = {
      bits: Number(field(form, "bits").value) as Classic["bits"],
      password: field(form, "password").value,
      tweakPassword: field(form, "tweak").value,
      isVariant: field(form, "programs").value === "variant",
    };
    if (!classic.password) throw failure("usage", "Give a password.");
    const action = field(form, "action").value === "encrypt" ? "encrypt" : "decrypt";
    if (action === "decrypt") await sharedWorker().expectClassic(file);
    return {
      job: { action, classic },
      file,
      name: `${action}ed-${file.name}`,
      working: "Running T-AES…",
      heading: "Done, but not checked",
      remark: "T-AES cannot tell whether the passwords and settings were right. Keep the original.",
    };
  };
  // A wrong setting shows only in the result, so the passwords stay for another try.
  startFileForm(view, plan, { forgets: false });
}
