// Two attempts at a case, side by side.
import { changeLines } from "./case_list.js";
import { kernelLink, totalsShown } from "./case_view.js";
import { card, h, later, pill } from "./dom.js";
import { failureEvidence } from "./evidence.js";
import { bytesText, countText, dateText, durationText } from "./format.js";
import { caseFor, caseLink, detailsOf, titleOf } from "./model.js";
import { table } from "./table.js";
import { timelineCard } from "./timeline.js";

/** @typedef {{label: string, kernel?: string, values: number[], text: (value: number) => string}} Pair */
/** @typedef {{label: string, attempt: import("./model.js").Attempt}} Side */

/**
 * The totals and each kernel's time; of all else, only what differs.
 * @param {import("./model.js").Result[]} results
 */
function pairsOf(results) {
  /** @type {Pair[]} */
  const pairs = [];
  /** @type {(label: string, read: (result: import("./model.js").Result, runs: number) => number | undefined, text: Pair["text"], more?: {always?: boolean, kernel?: string}) => void} */
  const add = (label, read, text, { always, kernel } = {}) => {
    const values = results.map((result) => read(result, result.benchmark?.iterations || 1) ?? 0);
    if (always || text(values[0]) !== text(values[1])) pairs.push({ label, kernel, values, text });
  };
  for (const [label, member, text] of totalsShown) {
    add(
      label,
      ({ totals }, runs) => totals[member] / (member.startsWith("peak") ? 1 : runs),
      text,
      { always: true },
    );
  }
  for (const kernel of new Set(
    results.flatMap((result) => result.kernels.map(({ name }) => name)),
  )) {
    const row = (/** @type {import("./model.js").Result} */ result) =>
      result.kernels.find(({ name }) => name === kernel);
    add("Time in ", (result, runs) => (row(result)?.total_ns ?? 0) / runs, durationText, {
      always: true,
      kernel,
    });
    add("Launches of ", (result, runs) => (row(result)?.count ?? 0) / runs, countText, { kernel });
    add("Registers of ", (result) => row(result)?.registers, countText, { kernel });
    add("Local memory of ", (result) => row(result)?.local_bytes, bytesText, { kernel });
  }
  for (const call of new Set(results.flatMap((result) => result.api.map(({ name }) => name)))) {
    add(
      `Calls of ${call}`,
      ({ api }, runs) => (api.find(({ name }) => name === call)?.count ?? 0) / runs,
      countText,
    );
  }
  return pairs;
}

/** @param {Pair} pair */
function differenceCell({ values: [a, b], text }) {
  if (text(a) === text(b)) return h("span", "dim", "same");
  // Two single times say nothing, so only exact figures are coloured.
  const style = text === durationText ? "dim" : b > a ? "worse" : "better";
  return h("span", style, `${b > a ? "+" : "−"}${text(Math.abs(b - a))}`);
}

/**
 * @param {import("./model.js").Case} each
 * @param {Side[]} sides
 */
async function comparisonSections(each, sides) {
  const details = [await detailsOf(sides[0].attempt), await detailsOf(sides[1].attempt)];
  /** @type {import("./table.js").Column<Pair>[]} */
  const columns = [
    {
      title: each.iterations === undefined ? "Measure" : "Measure, per iteration",
      style: "wide",
      value: (pair) => pair.label,
      cell: (pair) => [pair.label, pair.kernel && kernelLink(pair.kernel)],
    },
    ...sides.map(({ label }, i) => ({
      title: label,
      style: /** @type {const} */ ("number"),
      value: (/** @type {Pair} */ pair) => pair.values[i],
      cell: (/** @type {Pair} */ pair) => pair.text(pair.values[i]),
    })),
    {
      title: "Difference",
      style: "number",
      value: ({ values: [a, b] }) => b / (a || 1),
      cell: differenceCell,
    },
  ];
  const halves = sides.map(({ label, attempt }, i) =>
    h(
      "div",
      "stack",
      h(
        "div",
        "row",
        h("h2", {}, label),
        pill(attempt.status),
        h("span", "dim", [dateText(attempt.started), ...details[i].result.gpus].join(" · ")),
      ),
      later(timelineCard(attempt, each.name, "")),
      !["passed", "skipped"].includes(attempt.status) &&
        h("section", "card bad", failureEvidence(details[i])),
    ),
  );
  return [
    h("div", "columns", halves),
    h("section", "card", table(pairsOf(details.map(({ result }) => result)), columns)),
  ];
}

/** @param {URLSearchParams} query */
export function compareView(query) {
  const each = caseFor(query);
  const sides = [query.get("a") ?? "base", query.get("b") ?? String(each.shown + 1)].map((key) => {
    const attempt = key === "base" ? each.base : each.attempts[Number(key) - 1];
    if (!attempt) throw new Error(`${each.name} has no attempt ${key}`);
    return {
      label: key === "base" ? "Base" : each.attempts.length > 1 ? `Attempt ${key}` : "New",
      attempt,
    };
  });
  return [
    h("h1", {}, h("a", { href: caseLink(each) }, titleOf(each))),
    each.changes && sides[0].attempt === each.base && card("Against the base", changeLines(each)),
    later(comparisonSections(each, sides)),
  ];
}
