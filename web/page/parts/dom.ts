// Text reaches the document only as text nodes, never as markup.

/** The element that the page's own HTML must have. */
export function find<E extends Element = HTMLElement>(within: ParentNode, selector: string): E {
  const element = within.querySelector<E>(selector);
  if (!element) throw new Error(`The page lacks ${selector}.`);
  return element;
}

export function make<T extends keyof HTMLElementTagNameMap>(
  tag: T,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[T] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** The field of this name. Of radio buttons, it is the one that is chosen. */
export function field(form: ParentNode, name: string): HTMLInputElement {
  return find(form, `[name="${name}"]:not([type="radio"]:not(:checked))`);
}

/** Keeps the browser from sending the form, and calls `work` instead. */
export function onSubmit(form: HTMLFormElement, work: () => unknown): void {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    work();
  });
}

export function count(number: number, thing: string): string {
  return `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 4);
  const number = (bytes / 1024 ** power).toLocaleString("en", { maximumFractionDigits: 1 });
  return power === 0 ? count(bytes, "byte") : `${number} ${"KMGT".charAt(power - 1)}iB`;
}

/** A file's name, without the characters that would hide or reorder a part of it. */
export function fileName(name: string): HTMLElement {
  return make("bdi", "name", name.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd"));
}
