// Starts the page, and shows the view that the address names, such as "#case?name=Sort.Works".
import { benchmarkView } from "./benchmark_view.js";
import { caseListView } from "./case_list.js";
import { caseView } from "./case_view.js";
import { compareView } from "./compare_view.js";
import { coverageView, sourceView } from "./coverage_view.js";
import { h } from "./dom.js";
import { dateText } from "./format.js";
import { kernelListView, kernelView } from "./kernel_view.js";
import { onKey, setTheme, showHelp, toggleTheme } from "./keys.js";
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

/** @param {HashChangeEvent} [event] */
function route(event) {
  // A tab leads back to its list as it was left, with its search and order.
  const previous = event ? new URL(event.oldURL).hash : "";
  tabs.get(previous.slice(1).split("?")[0])?.setAttribute("href", previous);

  const [name, ...parameters] = location.hash.slice(1).split("?");
  const [tab, build] = Object.hasOwn(views, name) ? views[name] : views.cases;
  const query = new URLSearchParams(parameters.join("?"));
  for (const [key, link] of tabs) link.toggleAttribute("aria-current", key === tab);
  tabs.get(tab)?.setAttribute("aria-current", "page");
  document.title = query.has("name") ? `${query.get("name")} · GPU tests` : "GPU tests";
  try {
    main.replaceChildren(h("div", "stack", build(query)));
  } catch (error) {
    main.replaceChildren(
      h("p", "notice", `This cannot be shown: ${error instanceof Error ? error.message : error}`),
    );
  }
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
setTheme(prefersDark.matches);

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
