// Fields for passwords, which can be shown.

const FIELDS = "[type=password], [data-shown]";

/** Makes each button of the class `reveal` show and hide the passwords beside it. */
export function startReveals(): void {
  for (const input of document.querySelectorAll(FIELDS)) {
    // Once it is shown, a browser would correct it, and might send it away to check its spelling.
    input.setAttribute("spellcheck", "false");
    for (const name of ["autocapitalize", "autocorrect"]) input.setAttribute(name, "off");
  }
  for (const button of document.querySelectorAll(".reveal")) {
    button.addEventListener("click", () => reveal(button, !button.parentElement?.querySelector("[data-shown]")));
  }
}

function reveal(button: Element, isShown: boolean): void {
  button.textContent = isShown ? "Hide what I type" : "Show what I type";
  for (const input of button.parentElement?.querySelectorAll<HTMLInputElement>(FIELDS) ?? []) {
    input.type = isShown ? "text" : "password";
    input.toggleAttribute("data-shown", isShown);
  }
}

export function forgetPasswords(form: HTMLFormElement): void {
  for (const input of form.querySelectorAll<HTMLInputElement>(FIELDS)) input.value = "";
  for (const button of form.querySelectorAll(".reveal")) reveal(button, false);
}
