// The front page: what went wrong, what changed, and every case.
import { card, figures, h, later, pill } from "./dom.js";
import { failureEvidence } from "./evidence.js";
import { bytesText, counted, countText, durationText } from "./format.js";
import { caseLink, detailsOf, index, titleOf } from "./model.js";
import { matcher, numberColumn, remember, searchBox, table } from "./table.js";

/** @typedef {import("./model.js").Case} ListedCase */

const mostCards = 20;
const statusOrder = ["crashed", "hung", "failed", "flaky", "passed", "skipped"];

/** @type {Record<string, (each: ListedCase) => boolean>} */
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
 * A benchmark's figures are given for one iteration.
 * @param {"ns" | "gpuNs" | "kernels" | "syncs" | "copied"} figure
 * @returns {(each: ListedCase) => number}
 */
export const perRun = (figure) => (each) => each[figure] / (each.iterations || 1);

/** @param {ListedCase} each */
export function caseBadges(each) {
  const moved = (/** @type {string} */ way) =>
    each.changes?.some(({ direction }) => direction === way);
  return [
    moved("worse") && pill("regressed"),
    moved("better") && pill("improved"),
    each.setup && pill("set-up"),
    each.iterations !== undefined && pill("per iteration"),
    each.earlier && pill("earlier run"),
    each.incomplete && each.cause === undefined && pill("incomplete"),
    each.rules && pill(counted(each.rules.length, "finding")),
  ];
}

/** @param {ListedCase} each */
export const changeLines = (each) =>
  (each.changes ?? []).map(({ direction, text }) => h("p", direction, text));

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
  numberColumn("Duration", perRun("ns"), durationText),
  numberColumn("GPU time", perRun("gpuNs"), durationText, true),
  numberColumn("Kernels", perRun("kernels")),
  numberColumn("Syncs", perRun("syncs")),
  numberColumn("Copied", perRun("copied"), bytesText),
  numberColumn("Peak memory", (each) => each.peak, bytesText, true),
];

/** @type {(each: ListedCase, position: number) => HTMLElement} */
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
  box.addEventListener(
    "toggle",
    () => box.append(later(detailsOf(each.attempts[each.shown]).then(failureEvidence))),
    { once: true },
  );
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
  return figures([
    ["Cases", countText(cases.length)],
    ["Failed", countText(index.cases.filter(filters.Failed).length)],
    ["Passed", countText(cases.filter(filters.Passed).length)],
    ["Kernels", countText(total("kernels"))],
    ["GPU busy", durationText(total("gpuNs"))],
    ["Copied", bytesText(total("copied"))],
    ["Largest peak", bytesText(index.cases.reduce((most, each) => Math.max(most, each.peak), 0))],
  ]);
}

/** @param {URLSearchParams} query */
function searchableList(query) {
  const results = h("div");
  const chips = Object.entries(filters).flatMap(([name, fits]) => {
    const count = index.cases.filter(fits).length;
    const click = () => {
      remember(query, "show", name === "All" ? "" : name);
      update();
    };
    return count > 0
      ? [h("button", { value: name, click }, `${name} `, h("span", "dim", countText(count)))]
      : [];
  });

  function update() {
    const chosen = chips.find((chip) => chip.value === query.get("show"))?.value ?? "All";
    for (const chip of chips) chip.setAttribute("aria-pressed", String(chip.value === chosen));
    const matches = matcher(query);
    const textOf = (/** @type {ListedCase} */ each) =>
      [
        titleOf(each),
        each.program,
        each.status,
        each.cause,
        each.rules,
        each.uses.map(([kernel]) => index.kernels[kernel]),
      ].join(" ");
    const rows = index.cases.filter(
      (each) => filters[chosen](each) && (!query.has("q") || matches(textOf(each))),
    );
    const sorted = table(rows, caseColumns, query.get("sort") ?? "", (order) =>
      remember(query, "sort", order),
    );
    results.replaceChildren(rows.length > 0 ? sorted : h("p", "dim", "No case matches."));
  }

  update();
  const search = searchBox(query, "Search cases, kernels and messages", update);
  return h("section", "card stack tight cases", h("div", "row", search, chips), results);
}

/** @param {URLSearchParams} query */
export function caseListView(query) {
  const wrong = index.cases.filter(filters.Failed);
  const problems = h(
    "details",
    { class: "notice", open: index.problems.length < 4 },
    h("summary", {}, "Not in this report"),
    h("pre", {}, index.problems.join("\n")),
  );
  return [
    runFigures(),
    index.problems.length > 0 && problems,
    ...wrong.slice(0, mostCards).map(failureCard),
    wrong.length > mostCards &&
      h("p", "dim", `${counted(wrong.length - mostCards, "more failure")} in the list below.`),
    comparisonCard(),
    searchableList(query),
    ...index.notes.map((note) => h("p", "dim", `${note}.`)),
  ];
}
