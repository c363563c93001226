// The view of two attempts at one case, side by side.
import { changeLines } from "./case_list.js";
import { totalsOf } from "./case_view.js";
import { card, h, whenReady, pill } from "./dom.js";
import { failureEvidence } from "./evidence.js";
import { countText, dateText, durationText, textForUnit } from "./format.js";
import { kernelLink, labellerFor } from "./kernel_labels.js";
import {
  aggregatedMetrics,
  caseFor,
  caseLink,
  detailsOf,
  divisorFor,
  titleOf,
  wentWrong,
} from "./model.js";
import { table } from "./table.js";
import { timelineCard } from "./timeline.js";

/** @typedef {{label: string, kernel?: string, values: number[], text: (value: number) => string}} Pair One figure, with its value on each side. */
/** @typedef {{label: string, attempt: import("./model.js").Attempt}} Side */
/** @typedef {import("./model.js").Result[]} BothResults */

/** @param {Pair} pair */
const differs = ({ values: [a, b], text }) => text(a) !== text(b);

/** @param {import("./model.js").Result} result */
const iterationsOf = (result) => result.benchmark?.iterations || 1;

/** @param {{name: string}[][]} tables */
const namesInEither = (tables) => [...new Set(tables.flat().map(({ name }) => name))];

/**
 * @param {import("./model.js").Details[]} details
 * @returns {Pair[]}
 */
function totalPairs(details) {
  const results = details.map(({ result }) => result);
  return totalsOf(details).map(([label, member, text]) => {
    const isSum = !member.startsWith("peak");
    const values = results.map(
      (result) => result.totals[member] / (isSum ? iterationsOf(result) : 1),
    );
    return { label, values, text };
  });
}

/**
 * Gives the time of a kernel, and then those of its other metrics that differ.
 * @param {BothResults} results
 * @param {string} kernel
 */
function kernelPairs(results, kernel) {
  const rows = results.map((result) => result.kernels.find(({ name }) => name === kernel));
  /** @type {Pair[]} */
  const pairs = [];
  for (const metric of aggregatedMetrics) {
    // A result from an earlier release may lack the metric, which is not a difference.
    if (rows.some((row) => row && row[metric.name] === undefined)) continue;
    const values = rows.map(
      (row, i) => (row?.[metric.name] ?? 0) / divisorFor(metric, iterationsOf(results[i])),
    );
    const pair = { label: `${metric.label} of `, kernel, values, text: textForUnit[metric.unit] };
    if (metric.name === "total_ns" && rows.every((row) => !row?.timed)) continue;
    if (metric.name === "total_ns") pairs.unshift({ ...pair, label: "Time in " });
    else if (differs(pair)) pairs.push(pair);
  }
  return pairs;
}

/**
 * @param {BothResults} results
 * @param {string} call
 * @returns {Pair}
 */
function callPair(results, call) {
  const values = results.map(
    (result) => (result.api.find(({ name }) => name === call)?.count ?? 0) / iterationsOf(result),
  );
  return { label: `Calls of ${call}`, values, text: countText };
}

/**
 * Gives the totals and each kernel's time, and of all other figures only those that differ.
 * @param {import("./model.js").Details[]} details
 */
function pairsOf(details) {
  const results = details.map(({ result }) => result);
  const kernels = namesInEither(results.map((result) => result.kernels));
  const calls = namesInEither(results.map((result) => result.api));
  return [
    ...totalPairs(details),
    ...kernels.flatMap((kernel) => kernelPairs(results, kernel)),
    ...calls.map((call) => callPair(results, call)).filter(differs),
  ];
}

/** @param {Pair} pair */
function differenceCell({ values: [a, b], text }) {
  if (text(a) === text(b)) return h("span", "dim", "same");
  // A single time on each side cannot be told from noise, so only exact figures are coloured.
  const direction = b > a ? "worse" : "better";
  const style = text === durationText ? "dim" : direction;
  return h("span", style, `${b > a ? "+" : "−"}${text(Math.abs(b - a))}`);
}

/**
 * @param {import("./model.js").Case} each
 * @param {Side[]} sides
 */
async function comparisonSections(each, sides) {
  const details = [await detailsOf(sides[0].attempt), await detailsOf(sides[1].attempt)];
  const labelOf = labellerFor({ labels: details.flatMap(({ labels }) => labels) });
  /** @type {import("./table.js").Column<Pair>[]} */
  const columns = [
    {
      title: each.iterations === undefined ? "Measure" : "Measure, per iteration",
      style: "wide",
      value: (pair) => pair.label,
      cell: (pair) => [pair.label, pair.kernel && kernelLink(pair.kernel, labelOf)],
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
      whenReady(
        timelineCard(attempt, each.name, { labelOf: labellerFor(details[i]), heading: "" }),
      ),
      wentWrong(attempt.status) && h("section", "card bad", failureEvidence(details[i])),
    ),
  );
  return [h("div", "columns", halves), h("section", "card", table(pairsOf(details), columns))];
}

/**
 * @param {import("./model.js").Case} each
 * @param {string} key It is "base", or the number of an attempt, counted from 1.
 * @returns {Side}
 */
function sideFor(each, key) {
  const attempt = key === "base" ? each.base : each.attempts[Number(key) - 1];
  if (!attempt) throw new Error(`${each.name} has no attempt ${key}`);
  if (key === "base") return { label: "Base", attempt };
  return { label: each.attempts.length > 1 ? `Attempt ${key}` : "New", attempt };
}

/** @param {URLSearchParams} query */
export function compareView(query) {
  const each = caseFor(query);
  const keys = [query.get("a") ?? "base", query.get("b") ?? String(each.shown + 1)];
  const sides = keys.map((key) => sideFor(each, key));
  return [
    h("h1", {}, h("a", { href: caseLink(each) }, titleOf(each))),
    each.changes &&
      sides[0].attempt === each.base &&
      card("Against the base", changeLines(each, true)),
    whenReady(comparisonSections(each, sides)),
  ];
}
