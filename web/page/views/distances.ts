import { proxy } from "comlink";

import { field, find, make, onSubmit } from "../parts/dom.js";
import { notice } from "../parts/notice.js";
import { Task } from "../parts/task.js";
import { inWorker } from "../parts/workers.js";
import type { Histogram } from "../worker/study.js";

/** The pause after each picture, in milliseconds. Without it, the histogram would be done before anyone saw it grow. */
const PAUSE = 20;

export function startDistances(part: HTMLElement): void {
  const form = find<HTMLFormElement>(part, "form");
  const slider = field(form, "rounds");
  const task = new Task(find(part, ".task"), { scrolls: false });

  function measure(): Promise<void> {
    const bits = Number(field(form, "bits").value);
    const [all, wasAll] = [bits / 32 + 6, slider.value === slider.max];
    slider.max = String(all);
    if (wasAll) slider.value = slider.max;
    const rounds = slider.valueAsNumber;
    find(form, "output").textContent = `${rounds} of ${all}. The tweak enters in round ${all / 2}.`;
    const [keys, seed] = [Number(field(form, "keys").value), field(form, "seed").value];

    return task.run("Measuring…", async (signal) => {
      let latest: Histogram | undefined;
      const show = proxy(async (histogram: Histogram, share: number) => {
        if (signal.aborted) return;
        draw(part, (latest = histogram), share);
        task.progress("Measuring…", share);
        await new Promise((resume) => setTimeout(resume, PAUSE));
      });
      const experiment = { bits, stop: rounds < all ? rounds : undefined, keys, seed };
      await inWorker(signal, (worker) => worker.distances(experiment, show));
      return latest ? [verdict(latest)] : [];
    });
  }

  form.addEventListener("change", () => void measure());
  onSubmit(form, measure);
  void measure();
}

/** The curve stands for the whole run, of which `share` is done, so that the bars grow into it. */
function draw(part: HTMLElement, { histogram, expected, samples, mean, std_dev }: Histogram, share: number): void {
  const [first, last, step] = Math.abs(mean - 64) < 2 ? [40, 88, 8] : [0, 128, 16];
  const ideal = expected.map((each) => each / share);
  const top = 1.08 * Math.max(...ideal, ...histogram);
  const x = (distance: number): number => (distance - first + 0.5) / (last - first + 1);
  const y = (height: number): number => 1 - height / top;
  const bar = (height: number, at: number): string => `M${x(at - 0.42)} 1V${y(height)}H${x(at + 0.42)}V1z`;
  find(part, ".bars").setAttribute("d", histogram.map(bar).join(""));
  find(part, ".ideal").setAttribute("d", `M${ideal.map((height, at) => `${x(at)} ${y(height)}`).join("L")}`);

  const ticks = Array.from({ length: (last - first) / step + 1 }, (_, index) => {
    const tick = make("span", "", String(first + index * step));
    tick.style.left = `${100 * x(first + index * step)}%`;
    return tick;
  });
  find(part, ".axis").replaceChildren(...ticks);
  const readings = { samples: samples.toLocaleString("en"), mean: mean.toFixed(4), deviation: std_dev.toFixed(4) };
  for (const [name, text] of Object.entries(readings)) find(part, `[data-reading=${name}]`).textContent = text;
}

function verdict({ chi_square_p: p, flagged }: Histogram): HTMLElement {
  const value = (p ?? 0) < 1e-99 ? "p < 1e-99" : `p = ${flagged ? p?.toExponential(1) : p?.toFixed(3)}`;
  const test = `The chi-square test gives ${value}.`;
  return flagged
    ? notice("bad", "Not random", `${test} Chance does not explain this histogram.`)
    : notice("good", "It looks random", `${test} That is consistent with chance, and proves no safety.`);
}
