import { onFile, showChosen } from "../parts/chooser.js";
import { count, field, find, make, onSubmit } from "../parts/dom.js";
import { explain, failure } from "../parts/notice.js";
import { sharedWorker } from "../parts/workers.js";
import { draw, fitted, padlock, SIDE } from "./canvas.js";

const SEED = "1";

export function startPictures(view: HTMLElement): void {
  const form = find<HTMLFormElement>(view, "form");
  const original = find<HTMLCanvasElement>(form, "canvas");
  const panels = Array.from(view.querySelectorAll<HTMLElement>("[data-mode]"), panel);
  const modes = panels.map(({ mode }) => mode);
  let picture = padlock();
  /** The byte whose lowest bit is flipped, if one is. */
  let changed: number | undefined;
  let latest = 0;

  async function show(): Promise<void> {
    const [mine, place] = [++latest, changed];
    const edited = picture.map((byte, index) => (index === place ? byte ^ 1 : byte));
    const encrypt = (bytes: Uint8Array): Promise<Uint8Array[]> => sharedWorker().pictures(modes, SEED, bytes);
    const before = await encrypt(picture);
    const after = place === undefined ? before : await encrypt(edited);
    if (mine !== latest) return;
    draw(original, edited, place);
    find(form, "fieldset").hidden = place === undefined;
    const showsChanges = place !== undefined && field(form, "shown").value === "changes";
    panels.forEach(({ canvas, figures }, index) => {
      const [old = picture, now = picture] = [before[index], after[index]];
      const differs = now.map((byte, at) => Number(byte !== old[at]));
      const total = differs.reduce((sum, each) => sum + each);
      draw(canvas, showsChanges ? blackWhere(differs) : now, place);
      figures.textContent = place === undefined ? "" : `One bit changed ${count(total, "byte")}.`;
    });
  }

  function attempt(work: () => void | Promise<void>): void {
    const problem = find(form, ".problem");
    problem.replaceChildren();
    Promise.resolve()
      .then(work)
      .then(show)
      .catch((error: unknown) => problem.replaceChildren(explain(error)));
  }

  function change(): void {
    const [x, y] = [field(form, "x"), field(form, "y")];
    if (!x.validity.valid || !y.validity.valid) throw failure("usage", `Give whole numbers from 0 to ${SIDE - 1}.`);
    changed = 4 * (SIDE * y.valueAsNumber + x.valueAsNumber);
    // On a phone the results are below the form.
    panels[0]?.canvas.scrollIntoView({ block: "nearest" });
  }

  onSubmit(form, () => attempt(change));
  original.addEventListener("click", ({ offsetX, offsetY }) => {
    const pixel = (offset: number): number => Math.min(Math.floor((SIDE * offset) / original.clientWidth), SIDE - 1);
    field(form, "x").valueAsNumber = pixel(offsetX);
    field(form, "y").valueAsNumber = pixel(offsetY);
    attempt(change);
  });
  find(form, ".undo").addEventListener("click", () => attempt(() => (changed = undefined)));
  find(form, "fieldset").addEventListener("change", () => attempt(() => undefined));
  onFile(view, (file) =>
    attempt(async () => {
      if (file instanceof Error) throw file;
      picture = await fitted(file).catch(() => {
        showChosen(view, undefined);
        throw failure("usage", "That is no picture that this browser can read. Try a PNG or a JPEG.");
      });
      changed = undefined;
    }),
  );
  attempt(() => undefined);
}

function panel(figure: HTMLElement): { mode: string; canvas: HTMLCanvasElement; figures: HTMLElement } {
  const [canvas, figures] = [make("canvas", ""), make("span", "figures")];
  canvas.setAttribute("role", "img");
  canvas.ariaLabel = `The picture in ${find(figure, "strong").textContent}`;
  figure.prepend(canvas);
  find(figure, "figcaption").append(figures);
  return { mode: figure.dataset.mode ?? "", canvas, figures };
}

/** A pixel is black if any of its bytes differs. */
function blackWhere(differs: Uint8Array): Uint8Array {
  return new Uint8Array(new Uint32Array(differs.buffer).map((pixel) => (pixel ? 0 : 0xf0f0f0f0)).buffer);
}
