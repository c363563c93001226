// The front page: the cases that went wrong, those that changed, and a list of every case.
import { notedLines } from "./measurements.js";
import { card, figureRow, h, whenReady, pill } from "./dom.js";
import { failureEvidence } from "./evidence.js";
import { bytesText, counted, countText, durationText } from "./format.js";
import { caseLink, detailsOf, index, launchLinker, titleOf } from "./model.js";
import { searchMatcher, numberColumn, keepInAddress, searchBox, table } from "./table.js";

/** @typedef {import("./model.js").Case} ListedCase */

const mostCards = 20;
const statusOrder = ["crashed", "hung", "failed", "flaky", "passed", "skipped"];

/**
 * The buttons above the list, by their text.
 * @type {Record<string, (each: ListedCase) => boolean>}
 */
const filters = {
  All: () => true,
  Failed: (each) => each.cause !== undefined,
  Passed: (each) => each.status === "passed" && !each.setup,
  Skipped: (each) => each.status === "skipped",
  Changed: (each) => !!each.changes,
  Findings: (each) => !!each.rules,
  Incomplete: (each) => !!each.incomplete,
};

/**
 * Gives a function that reads a figure of a case, which for a benchmark is that of one iteration.
 * @param {"ns" | "gpuNs" | "kernels" | "syncs" | "copied"} figure
 * @returns {(each: ListedCase) => number}
 */
export const perIteration = (figure) => (each) => each[figure] / (each.iterations || 1);

/** @param {ListedCase} each */
export function caseBadges(each) {
  const hasChange = (/** @type {string} */ wanted) =>
    each.changes?.some(({ direction }) => direction === wanted);
  return [
    hasChange("worse") && pill("regressed"),
    hasChange("better") && pill("improved"),
    each.setup && pill("set-up"),
    each.iterations !== undefined && pill("per iteration"),
    each.earlier && pill("earlier run"),
    each.incomplete && each.cause === undefined && pill("incomplete"),
    each.rules && pill(counted(each.rules.length, "finding")),
  ];
}

/** @param {ListedCase} each */
export const changeLines = (each, withLines = false) =>
  (each.changes ?? []).flatMap(({ direction, text, lines }) => [
    h("p", direction, text),
    ...(withLines ? notedLines(lines ?? []) : []),
  ]);

const severalPrograms = index.cases.some((each) => each.program !== index.cases[0].program);

/** @type {import("./table.js").Column<ListedCase>[]} */
export const caseColumns = [
  {
    title: "Status",
    value: (each) => statusOrder.indexOf(each.status),
    cell: (each) => pill(each.status),
  },
  {
    title: "Case",
    style: "wide",
    value: titleOf,
    cell: (each) => [
      h("a", { href: caseLink(each) }, titleOf(each)),
      severalPrograms && h("span", "dim", each.program),
      ...caseBadges(each),
    ],
  },
  numberColumn("Duration", perIteration("ns"), durationText),
  numberColumn("GPU time", perIteration("gpuNs"), durationText, true),
  numberColumn("Kernels", perIteration("kernels")),
  numberColumn("Syncs", perIteration("syncs")),
  numberColumn("Copied", perIteration("copied"), bytesText),
  numberColumn("Peak memory", (each) => each.peak, bytesText, true),
];

/**
 * Only the first cards start open, and a card unpacks its evidence when it is first opened.
 * @type {(each: ListedCase, position: number) => HTMLElement}
 */
function failureCard(each, position) {
  const summary = h(
    "summary",
    {},
    pill(each.status),
    h("a", { href: caseLink(each) }, titleOf(each)),
    each.earlier && pill("earlier run"),
    h("span", "mono dim", each.cause),
  );
  const box = h("details", { class: "card bad", open: position < 2 }, summary);
  const evidence = async () =>
    failureEvidence(await detailsOf(each.attempts[each.shown]), launchLinker(each, each.shown));
  box.addEventListener("toggle", () => box.append(whenReady(evidence())), { once: true });
  return box;
}

function comparisonCard() {
  if (!index.comparison) return null;
  const changed = index.cases.filter(filters.Changed);
  const worse = (/** @type {ListedCase} */ each) =>
    Number(each.changes?.some(({ direction }) => direction === "worse"));
  /** @type {import("./table.js").Column<ListedCase>[]} */
  const columns = [
    {
      title: "Case",
      value: titleOf,
      cell: (each) =>
        h("a", { href: caseLink(each, {}, each.base ? "compare" : "case") }, titleOf(each)),
    },
    { title: "Change", style: "wide", value: (each) => -worse(each), cell: changeLines },
  ];
  const notes = index.comparison.notes.map((note) => h("p", "dim", note));
  return card(
    index.comparison.verdict,
    h("div", "stack tight", changed.length > 0 && table(changed, columns, "Change"), notes),
  );
}

function runFigures() {
  const cases = index.cases.filter((each) => !each.setup);
  const total = (/** @type {"gpuNs" | "kernels" | "copied"} */ figure) =>
    index.cases.reduce((sum, each) => sum + each[figure], 0);
  // These are zero too if the run had no device records, so a zero is shown as in the table.
  const [busy, copied] = [total("gpuNs"), total("copied")];
  const peak = index.cases.reduce((most, each) => Math.max(most, each.peak), 0);
  return figureRow([
    ["Cases", countText(cases.length)],
    ["Failed", countText(index.cases.filter(filters.Failed).length)],
    ["Passed", countText(cases.filter(filters.Passed).length)],
    ["Kernels", countText(total("kernels"))],
    ["GPU busy", busy ? durationText(busy) : "–"],
    ["Copied", copied ? bytesText(copied) : "–"],
    ["Largest peak", peak ? bytesText(peak) : "–"],
  ]);
}

/**
 * Gives all the text in which the search box looks for a case.
 * @param {ListedCase} each
 */
function searchedText(each) {
  const kernels = each.uses.map(([kernel]) => index.kernels[kernel]);
  return [titleOf(each), each.program, each.status, each.cause, each.rules, kernels].join(" ");
}

/** @param {URLSearchParams} query */
function searchableList(query) {
  const results = h("div");
  const filterButtons = Object.entries(filters).flatMap(([name, fits]) => {
    const count = index.cases.filter(fits).length;
    const click = () => {
      keepInAddress(query, "show", name === "All" ? "" : name);
      update();
    };
    return count > 0
      ? [h("button", { value: name, click }, `${name} `, h("span", "dim", countText(count)))]
      : [];
  });

  function update() {
    const chosen =
      filterButtons.find((button) => button.value === query.get("show"))?.value ?? "All";
    for (const button of filterButtons)
      button.setAttribute("aria-pressed", String(button.value === chosen));
    const matches = searchMatcher(query);
    const rows = index.cases.filter(
      (each) => filters[chosen](each) && (!query.has("q") || matches(searchedText(each))),
    );
    const sorted = table(rows, caseColumns, query.get("sort") ?? "", (order) =>
      keepInAddress(query, "sort", order),
    );
    results.replaceChildren(rows.length > 0 ? sorted : h("p", "dim", "No case matches."));
  }

  update();
  const search = searchBox(query, "Search cases, kernels and messages", update);
  return h("section", "card stack tight cases", h("div", "row", search, filterButtons), results);
}

/** @param {URLSearchParams} query */
export function caseListView(query) {
  const failed = index.cases.filter(filters.Failed);
  const problems = h(
    "details",
    { class: "notice", open: index.problems.length < 4 },
    h("summary", {}, "Not in this report"),
    h("pre", {}, index.problems.join("\n")),
  );
  return [
    runFigures(),
    index.problems.length > 0 && problems,
    ...failed.slice(0, mostCards).map(failureCard),
    failed.length > mostCards &&
      h("p", "dim", `${counted(failed.length - mostCards, "more failure")} in the list below.`),
    comparisonCard(),
    searchableList(query),
    ...index.notes.map((note) => h("p", "dim", `${note}.`)),
  ];
}
