import { keepDropsOnPage } from "./parts/chooser.js";
import { find } from "./parts/dom.js";
import { startReveals } from "./parts/passwords.js";
import { startClassic } from "./views/classic.js";
import { startOpen } from "./views/open.js";
import { startPictures } from "./views/pictures.js";
import { startRounds } from "./views/rounds.js";
import { startSeal } from "./views/seal.js";
import { startStatistics } from "./views/statistics.js";

/** What each view does when it is first shown. */
const waiting = new Map([
  ["open", startOpen],
  ["seal", startSeal],
  ["classic", startClassic],
  ["rounds", startRounds],
  ["pictures", startPictures],
  ["statistics", startStatistics],
]);

const views = Array.from(document.querySelectorAll<HTMLElement>("[data-view]"));

/** Shows the view that the address names, and returns its heading. */
function show(): HTMLElement {
  const view = views.find((each) => `#${each.dataset.view}` === location.hash) ?? find(document, "[data-view]");
  const name = view.dataset.view ?? "";
  for (const each of views) each.hidden = each !== view;
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    link.setAttribute("aria-current", link.hash === `#${name}` ? "page" : "false");
  }
  waiting.get(name)?.(view);
  waiting.delete(name);
  const heading = find(view, "h1");
  document.title = `${heading.textContent} · taes`;
  return heading;
}

keepDropsOnPage();
startReveals();
show();
addEventListener("hashchange", () => {
  const heading = show();
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
});
