import { fileName, find, make, size } from "./dom.js";
import { failure } from "./notice.js";

/** Gives `choose` the file that is picked in the view's drop zone, or dropped anywhere on the page while it shows. */
export function onFile(view: HTMLElement, choose: (file: File | Error) => void): void {
  const zone = find(view, ".drop");
  const input = find<HTMLInputElement>(zone, "input");
  const take = (file: File | Error): void => {
    showChosen(view, file instanceof File ? file : undefined);
    choose(file);
  };
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    // So that choosing the same file again counts as a change.
    input.value = "";
    if (file) take(file);
  });
  addEventListener("dragover", (event) => zone.classList.toggle("over", !view.hidden && isForPage(event)));
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!view.hidden && event.dataTransfer && isForPage(event)) take(dropped(event.dataTransfer));
  });
}

export function showChosen(view: HTMLElement, file: File | undefined): void {
  const parts = file ? [fileName(file.name), make("span", "", size(file.size))] : [];
  find(view, ".drop .chosen").replaceChildren(...parts);
}

/** A browser would leave the page to show a file that is dropped beside a field. */
export function keepDropsOnPage(): void {
  for (const type of ["dragover", "drop"] as const) {
    addEventListener(type, (event) => isForPage(event) && event.preventDefault());
  }
}

/** Text that is dragged, and a file over the field of a key, are left to the browser. */
function isForPage({ dataTransfer, target }: DragEvent): boolean {
  const isOnKey = target instanceof Element && target.matches("input[type=file]:not(.drop *)");
  return !isOnKey && dataTransfer?.types.includes("Files") === true;
}

function dropped({ files, items }: DataTransfer): File | Error {
  // A folder would pass for an empty file.
  if (Array.from(items).some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    return failure("usage", "That is a folder, and this page takes one file. Pack it into a zip file, or look inside.");
  }
  const [file, ...more] = Array.from(files);
  return file && more.length === 0 ? file : failure("usage", "This page takes one file at a time. Drop just one.");
}

const MOST_FOR_KEY = 64 << 10;

/** The contents of the file that is chosen in the field of a key, if one is. */
export async function keyIn(input: HTMLInputElement): Promise<Uint8Array | undefined> {
  const file = input.files?.[0];
  if (file && file.size > MOST_FOR_KEY) {
    throw failure("usage", `That file is too large to be a key, which has at most ${size(MOST_FOR_KEY)}.`);
  }
  const buffer = await file?.arrayBuffer().catch(() => {
    throw failure("usage", "The key cannot be read. It has been moved or changed, so choose it again.");
  });
  return buffer && new Uint8Array(buffer);
}
