// Starts the page, and shows the view that the address names, such as "#case?name=Sort.Works".
import { benchmarkView } from "./benchmark_view.js";
import { caseListView } from "./case_list.js";
import { caseView } from "./case_view.js";
import { compareView } from "./compare_view.js";
import { coverageView, sourceView } from "./coverage_view.js";
import { h } from "./dom.js";
import { dateText } from "./format.js";
import { kernelListView, kernelView } from "./kernel_view.js";
import { onKey, showHelp, startTheme, toggleTheme } from "./keys.js";
import { index } from "./model.js";
import { rooflineView } from "./roofline_view.js";

/**
 * Each view by its name in the address, with the tab to which it belongs.
 * @type {Record<string, [tab: string, build: (query: URLSearchParams) => import("./dom.js").Child[]]>}
 */
const views = {
  cases: ["cases", caseListView],
  case: ["cases", caseView],
  compare: ["cases", compareView],
  kernels: ["kernels", kernelListView],
  kernel: ["kernels", kernelView],
  benchmarks: ["benchmarks", benchmarkView],
  coverage: ["coverage", coverageView],
  source: ["coverage", sourceView],
  roofline: ["roofline", rooflineView],
};

const tabs = new Map([
  ["cases", h("a", { href: "#cases" }, "Cases")],
  ["kernels", h("a", { href: "#kernels" }, "Kernels")],
]);
if (index.cases.some((each) => each.iterations !== undefined))
  tabs.set("benchmarks", h("a", { href: "#benchmarks" }, "Benchmarks"));
if (index.coverage) tabs.set("coverage", h("a", { href: "#coverage" }, "Coverage"));
if (index.cases.some((each) => each.measured))
  tabs.set("roofline", h("a", { href: "#roofline" }, "Roofline"));
const main = h("main", { tabindex: -1 });

/**
 * The list of each tab as the reader left it. Its elements are kept, and with them its open cards,
 * its order and the rows that were added.
 * @type {Map<string, {hash: string, content: Element, scroll: number, focused?: HTMLElement}>}
 */
const leftLists = new Map();
/** @type {HTMLElement | undefined} */
let lastFocused;
main.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLAnchorElement) lastFocused = target;
});

/** @param {string} hash */
function keepList(hash) {
  const name = hash.slice(1).split("?")[0];
  const content = main.firstElementChild;
  if (!tabs.has(name) || !content) return;
  tabs.get(name)?.setAttribute("href", hash);
  leftLists.set(name, { hash, content, scroll: scrollY, focused: lastFocused });
}

/** @param {HashChangeEvent} [event] */
function route(event) {
  if (event) keepList(new URL(event.oldURL).hash || "#cases");
  lastFocused = undefined;

  const hash = location.hash || "#cases";
  const [name, ...parameters] = hash.slice(1).split("?");
  const [tab, build] = Object.hasOwn(views, name) ? views[name] : views.cases;
  const query = new URLSearchParams(parameters.join("?"));
  for (const [key, link] of tabs) link.toggleAttribute("aria-current", key === tab);
  tabs.get(tab)?.setAttribute("aria-current", "page");
  document.title = query.has("name") ? `${query.get("name")} · GPU tests` : "GPU tests";
  const left = leftLists.get(name)?.hash === hash ? leftLists.get(name) : undefined;
  try {
    main.replaceChildren(left?.content ?? h("div", "stack", build(query)));
  } catch (error) {
    main.replaceChildren(
      h("p", "notice", `This cannot be shown: ${error instanceof Error ? error.message : error}`),
    );
  }
  scrollTo(0, left?.scroll ?? 0);
  (left?.focused?.isConnected ? left.focused : main).focus({ preventScroll: true });
}

history.scrollRestoration = "manual";
startTheme();

const newestStart = index.cases.reduce(
  (latest, each) => Math.max(latest, each.attempts[each.shown].started),
  0,
);
const bar = h(
  "div",
  "row",
  h("strong", {}, "gpuharness"),
  h("nav", "grow", [...tabs.values()]),
  h("span", "dim", [...index.gpus, dateText(newestStart)].join(" · ")),
  h("button", { click: toggleTheme }, "Theme"),
  h("button", { click: showHelp }, "Keys"),
);
document.body.prepend(h("header", {}, bar), main);
addEventListener("hashchange", route);
addEventListener("keydown", onKey);
route();
