// The front page: the cases that went wrong, those that changed, and a list of every case.
import { notedLines } from "./measurements.js";
import { card, figureRow, h, inPortions, whenReady, pill } from "./dom.js";
import { failureEvidence } from "./evidence.js";
import { rulePill } from "./explanation.js";
import { bytesText, counted, countText, durationText } from "./format.js";
import { caseLink, detailsOf, index, isAdvice, launchLinker, titleOf } from "./model.js";
import { searchMatcher, numberColumn, keepInAddress, searchBox } from "./table.js";
import { table, withLowerBounds } from "./table.js";

/** @typedef {import("./model.js").Case} ListedCase */

const cardsAtOnce = 20;
const statusOrder = ["crashed", "hung", "failed", "flaky", "passed", "skipped"];

/**
 * The buttons above the list, by their text.
 * @type {Record<string, (each: ListedCase) => boolean>}
 */
const filters = {
  All: () => true,
  Failed: (each) => each.cause !== undefined,
  Passed: (each) => each.status === "passed" && !each.setup,
  Skipped: (each) => each.status === "skipped" && !each.setup,
  Changed: (each) => !!each.changes,
  Findings: (each) => !!each.rules?.some((rule) => !isAdvice(rule)),
  Advice: (each) => !!each.rules?.some(isAdvice),
  Incomplete: (each) => !!each.incomplete,
};

/**
 * Gives the iterations by which the sums of a case are divided. It is 0 for a benchmark that did not
 * pass, as it may have left its loop at any point.
 * @param {ListedCase} each
 */
export function wholeIterations(each) {
  if (each.iterations === undefined) return undefined;
  return each.attempts[each.shown].status === "passed" ? each.iterations : 0;
}

/**
 * Gives a function that reads a figure of a case, which for a benchmark is that of one iteration.
 * It gives 0, which a table shows as a dash, if there is no such figure.
 * @param {"ns" | "gpuNs" | "kernels" | "syncs" | "copied"} figure
 * @returns {(each: ListedCase) => number}
 */
const perIteration = (figure) => (each) => {
  const iterations = wholeIterations(each) ?? 1;
  if (iterations === 0) return 0;
  if (figure !== "gpuNs" || each.iterations === undefined) return each[figure] / iterations;
  return each.times?.median ?? 0;
};

/**
 * Names each rule that has found a problem, and only counts the advice.
 * @param {string[]} rules
 */
function findingBadges(rules) {
  const problems = new Set(rules.filter((rule) => !isAdvice(rule)));
  const hints = rules.filter(isAdvice).length;
  return [
    ...[...problems].map((rule) => rulePill({ rule })),
    hints > 0 && pill(counted(hints, "hint")),
  ];
}

/** @param {ListedCase} each */
export function caseBadges(each) {
  const hasChange = (/** @type {string} */ wanted) =>
    each.changes?.some(({ direction }) => direction === wanted);
  return [
    hasChange("worse") && pill("regressed"),
    hasChange("better") && pill("improved"),
    each.setup && pill("set-up"),
    !!wholeIterations(each) && pill("per iteration"),
    each.earlier && pill("earlier run"),
    each.incomplete && each.cause === undefined && pill("incomplete"),
    ...findingBadges(each.rules ?? []),
  ];
}

/** @param {ListedCase} each */
export const changeLines = (each, withLines = false) =>
  (each.changes ?? []).flatMap(({ direction, text, lines }) => [
    h("p", direction, text),
    ...(withLines ? notedLines(lines ?? []) : []),
  ]);

export const severalPrograms = index.cases.some((each) => each.program !== index.cases[0].program);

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
  withLowerBounds(
    numberColumn("GPU time", perIteration("gpuNs"), durationText, true),
    (each) => !!each.partial,
  ),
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
    h("span", "dim program", each.program),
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
      style: "name",
      value: titleOf,
      cell: (each) => [
        h("a", { href: caseLink(each, {}, each.base ? "compare" : "case") }, titleOf(each)),
        severalPrograms && h("p", "dim", each.program),
      ],
    },
    {
      title: "Change",
      style: "wide",
      value: (each) => -worse(each),
      cell: (each) => changeLines(each),
    },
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
  /** @type {[string, number][]} */
  const rare = [
    ["Skipped", cases.filter(filters.Skipped).length],
    [
      "Failed outside a case",
      index.cases.filter((each) => each.setup && filters.Failed(each)).length,
    ],
  ];
  return figureRow([
    ["Cases", countText(cases.length)],
    ["Failed", countText(cases.filter(filters.Failed).length)],
    ["Passed", countText(cases.filter(filters.Passed).length)],
    ...rare.flatMap(([label, count]) =>
      count > 0 ? [/** @type {[string, string]} */ ([label, countText(count)])] : [],
    ),
    ["Kernels", countText(total("kernels"))],
    [
      "GPU busy",
      busy ? (index.cases.some((each) => each.partial) ? "≥ " : "") + durationText(busy) : "–",
    ],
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
  const { program, status, cause, messages, rules } = each;
  const changes = each.changes?.map(({ text }) => text);
  return [titleOf(each), program, status, cause, messages, rules, changes, kernels].join(" ");
}

/** @param {URLSearchParams} query */
function searchableList(query) {
  const results = h("div", "searched");
  const filterButtons = Object.entries(filters).flatMap(([name, fits]) => {
    const rows = index.cases.filter(fits);
    const setups = rows.filter((each) => each.setup).length;
    const count =
      countText(rows.length - setups) + (setups ? ` + ${countText(setups)} set-up` : "");
    const click = () => {
      keepInAddress(query, "show", name === "All" ? "" : name);
      update();
    };
    return rows.length > 0
      ? [h("button", { value: name, click }, `${name} `, h("span", "dim", count))]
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
    ...inPortions(failed, cardsAtOnce, "failures", failureCard),
    comparisonCard(),
    searchableList(query),
    ...index.notes.map((note) => h("p", "dim", `${note}.`)),
  ];
}
