import { make } from "./dom.js";
import { explain } from "./notice.js";

/** A place where one piece of work at a time shows its progress, with a way to cancel it, and then its result. */
export class Task {
  readonly #label = make("p", "");
  readonly #bar = make("progress", "");
  readonly #cancel = make("button", "", "Cancel");
  readonly #busy = make("div", "busy", this.#label, this.#bar, this.#cancel);
  readonly #result = make("div", "result");
  readonly #scrolls: boolean;
  #running: AbortController | undefined;

  /** Unless told otherwise, it scrolls a result into view. */
  constructor(place: HTMLElement, { scrolls = true } = {}) {
    this.#scrolls = scrolls;
    this.#busy.hidden = true;
    this.#bar.ariaLabel = "Progress";
    this.#result.setAttribute("role", "status");
    this.#result.tabIndex = -1;
    this.#cancel.type = "button";
    this.#cancel.addEventListener("click", () => this.#running?.abort());
    place.append(this.#busy, this.#result);
  }

  /** Says that the settings have changed. A result must not pass for theirs, and work that is under way is cancelled. */
  outdate(): void {
    if (this.#busy.hidden) this.clear();
    else this.#running?.abort();
  }

  /** Ends any work, and takes its result away. */
  clear(): void {
    this.#running?.abort();
    this.#running = undefined;
    this.#busy.hidden = true;
    this.#result.replaceChildren();
  }

  /** Leads to a result that still stands, if there is one. Its password is forgotten, so a second run would lose it. */
  pointToResult(): boolean {
    const offer = this.#result.querySelector<HTMLElement>(".primary");
    if (!offer && !this.#result.querySelector(".good")) return false;
    (offer ?? this.#result).focus();
    return true;
  }

  /** Without a `share` from 0 to 1, nobody knows how long it will take. */
  progress(label: string, share?: number): void {
    this.#label.textContent = label;
    if (share === undefined) this.#bar.removeAttribute("value");
    else this.#bar.value = share;
  }

  /** Replaces any earlier work. What `work` returns or throws is shown, unless it has been replaced in turn. */
  async run(label: string, work: (signal: AbortSignal) => Node[] | Promise<Node[]>): Promise<void> {
    const hadFocus = this.#result.contains(document.activeElement);
    this.clear();
    const running = (this.#running = new AbortController());
    this.progress(label);
    this.#busy.hidden = false;
    if (hadFocus) this.#cancel.focus();
    let shown: Node[];
    try {
      shown = await work(running.signal);
    } catch (error) {
      shown = [explain(error)];
    }
    if (this.#running !== running) return;
    const keepsFocus = document.activeElement === this.#cancel;
    this.#busy.hidden = true;
    this.#result.replaceChildren(...shown);
    if (keepsFocus) this.#result.focus();
    if (this.#scrolls && shown.length > 0) this.#result.scrollIntoView({ block: "nearest" });
  }
}
