import { count, field, find, make, onSubmit } from "../parts/dom.js";
import { explain, notice } from "../parts/notice.js";
import { sharedWorker } from "../parts/workers.js";
import type { Call, Comparison } from "../worker/study.js";
import { hex, matrices } from "./matrices.js";
import { type Position, positions } from "./positions.js";

/** The example of FIPS 197's appendix C. */
const BLOCK = "00112233445566778899aabbccddeeff";
const exampleKey = (bits: number): string => hex(Uint8Array.from({ length: bits / 8 }, (_, index) => index));

export function startRounds(view: HTMLElement): void {
  const form = find<HTMLFormElement>(view, "form");
  const stage = find(view, ".stage");
  const slider = field(stage, "position");
  const value = (name: string): string => field(form, name).value;
  let shown: { both: Comparison; all: Position[] } | undefined;
  let latest = 0;
  let isOtherTyped = false;

  const tweakEntry = (): number => shown?.all.findIndex((position) => position.tweakEnters) ?? 0;

  function moveTo(index: number): void {
    if (!shown) return;
    slider.valueAsNumber = index;
    draw(stage, shown.both, shown.all, slider.valueAsNumber);
  }

  async function trace(): Promise<void> {
    const a: Call = { key: value("key"), block: value("block"), tweak: value("tweak") };
    const b = { ...a, [value("varied")]: value("other") };
    const mine = ++latest;
    const result = await sharedWorker()
      .compare(a, b, Number(value("bits")), value("direction") === "decrypt")
      .catch((error: Error) => Object.assign(error, { name: "usage" }));
    if (mine !== latest) return;
    const isWrong = result instanceof Error;
    find(form, ".problem").replaceChildren(...(isWrong ? [explain(result)] : []));
    stage.classList.toggle("stale", isWrong);
    if (isWrong) return;
    const isFirst = !shown;
    shown = { both: result, all: positions(result) };
    slider.max = String(shown.all.length - 1);
    moveTo(isFirst ? tweakEntry() : slider.valueAsNumber);
  }

  /** B follows A, one bit apart, until it is typed itself. */
  function follow(): void {
    const flip = (digit: string): string => (parseInt(digit, 16) ^ 1).toString(16);
    field(form, "other").value = value(value("varied")).replace(/[\da-f](?=[^\da-f]*$)/i, flip);
  }

  form.addEventListener("input", ({ target }) => {
    const { name } = target as HTMLInputElement;
    const isExample = [128, 192, 256].some((bits) => exampleKey(bits) === value("key"));
    if (name === "bits" && isExample) field(form, "key").value = exampleKey(Number(value("bits")));
    if (name === "other" || name === "varied") isOtherTyped = name === "other";
    if (!isOtherTyped) follow();
    void trace();
  });
  onSubmit(form, trace);
  slider.addEventListener("input", () => moveTo(slider.valueAsNumber));
  for (const button of stage.querySelectorAll<HTMLElement>("[data-move]")) {
    button.addEventListener("click", () => {
      const { move } = button.dataset;
      moveTo(move === "tweak" ? tweakEntry() : slider.valueAsNumber + Number(move));
    });
  }

  field(form, "key").value = exampleKey(Number(value("bits")));
  field(form, "block").value = BLOCK;
  field(form, "tweak").value = "00".repeat(16);
  follow();
  void trace();
}

function draw(stage: HTMLElement, both: Comparison, all: Position[], index: number): void {
  const here = all[index];
  if (!here) return;
  const { bits, bytes } = here.state.difference;
  const apart = bits ? `${count(bits, "bit")} in ${count(bytes, "byte")}` : "no bit";
  find(stage, ".step").textContent = here.title;
  find(stage, ".what").textContent = `${here.what} A and B now differ in ${apart}.`;
  field(stage, "position").ariaValueText = here.title;
  find(stage, ".states").replaceChildren(...matrices("State", here.state));
  find(stage, ".key-heading").textContent = `The key of round ${here.round}`;
  find(stage, ".keys").replaceChildren(...matrices("Round key", here.key));
  find(stage, ".entry").replaceChildren(...(here.hasTweakedKey ? [entry(both, here)] : []));
  find(stage, ".spread").replaceChildren(...all.map((position) => bar(position, position === here)));
}

function bar({ state, tweakEnters }: Position, isHere: boolean): HTMLElement {
  const filled = make("i", "");
  filled.style.height = `${(100 * state.difference.bits) / 128}%`;
  return make("div", isHere ? "here" : "", filled, ...(tweakEnters ? [make("span", "", "tweak")] : []));
}

/** The sum that makes the middle round key. */
function entry({ a, b, untweaked }: Comparison, { key }: Position): HTMLElement {
  const sum = (name: string, before: Uint8Array, tweak: string, after: string): HTMLElement =>
    make("pre", "", `${name}’s key\n  ${hex(before)}\n+ ${tweak}\n= ${after}`);
  return notice(
    "plain",
    "The tweak enters here",
    "It is added to the key that the schedule gives, as a number whose first byte is the lowest.",
    make("div", "sums", sum("A", untweaked[0], a.tweak, key.a), sum("B", untweaked[1], b.tweak, key.b)),
  );
}
