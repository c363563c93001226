// The keyboard shortcuts that work in every view, their help dialog, and the light or dark theme.
import { factList, h } from "./dom.js";

const help = h(
  "dialog",
  { "aria-label": "Keyboard" },
  h("h2", {}, "Everywhere"),
  factList([
    ["/", "Search"],
    ["J, K", "Next and previous row; Enter opens it"],
    ["1 to 5", "Go to that tab"],
    ["Esc", "Back to the list"],
    ["G", "Go to the timeline"],
    ["T", "Light or dark"],
  ]),
  h("h2", {}, "In a timeline"),
  factList([
    ["W, S", "Zoom in and out"],
    ["A, D", "Pan"],
    ["Arrows", "Select an event"],
    ["L", "Go from a call to its work, and back"],
    ["F, 0", "Fit the selection, or the whole case"],
  ]),
  h("form", { method: "dialog" }, h("button", {}, "Close")),
);

export function showHelp() {
  document.body.append(help);
  if (!help.open) help.showModal();
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  // A canvas does not follow the style sheet, and must be painted again.
  for (const canvas of document.querySelectorAll("canvas"))
    canvas.dispatchEvent(new Event("themechange"));
}

const themeKey = "gpuharness-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** Gives null if the reader has not chosen, or if the server's sandbox forbids storage. */
function chosenTheme() {
  try {
    return localStorage.getItem(themeKey);
  } catch {
    return null;
  }
}

/** Applies the reader's choice, and follows the system while there is none. */
export function startTheme() {
  const apply = () => setTheme(chosenTheme() ? chosenTheme() === "dark" : prefersDark.matches);
  prefersDark.addEventListener("change", apply);
  apply();
}

/** Going back to the system's theme withdraws the choice. */
export function toggleTheme() {
  const dark = document.documentElement.dataset.theme !== "dark";
  setTheme(dark);
  try {
    if (dark === prefersDark.matches) localStorage.removeItem(themeKey);
    else localStorage.setItem(themeKey, dark ? "dark" : "light");
  } catch {
    // The choice then lasts until the page is closed.
  }
}

/** @param {string} selector */
const allOf = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/**
 * Moves the focus to the link in the next table row, or in the previous one if `step` is -1.
 * @param {number} step
 */
function moveThroughRows(step) {
  const links = allOf("tbody td a[href]:first-child");
  links[Math.max(links.findIndex((link) => link === document.activeElement) + step, 0)]?.focus();
}

/** Moves the focus from the search box to its first result, past any other table of the view. */
const goToFirstResult = () => allOf(".searched tbody td a[href]")[0]?.focus();

/** @param {KeyboardEvent} event */
export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || help.open) return;
  const tab = (/** @type {number} */ i) => () => allOf("nav a")[i]?.click();
  /** @type {Record<string, () => void>} */
  const inSearchBox = {
    ArrowDown: goToFirstResult,
    Enter: goToFirstResult,
    Escape: () => allOf("main")[0].focus(),
  };
  /** @type {Record<string, () => void>} */
  const elsewhere = {
    "/": () => allOf("input")[0]?.focus(),
    "?": showHelp,
    j: () => moveThroughRows(1),
    k: () => moveThroughRows(-1),
    g: () => allOf("canvas")[0]?.focus(),
    t: toggleTheme,
    1: tab(0),
    2: tab(1),
    3: tab(2),
    4: tab(3),
    5: tab(4),
    Escape: () => allOf("nav a[aria-current]")[0]?.click(),
  };
  const actions = event.target instanceof HTMLInputElement ? inSearchBox : elsewhere;
  if (!Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}
