// Two views: the list of all kernels in the suite, and one kernel with the cases that launch it.
import { caseColumns, wholeIterations } from "./case_list.js";
import { card, figureRow, h } from "./dom.js";
import { divisorFor } from "./figures.js";
import { countText, durationText, textForUnit } from "./format.js";
import { kernelLink, suiteLabel } from "./kernel_labels.js";
import { aggregatedMetrics, index } from "./model.js";
import { searchMatcher, numberColumn, keepInAddress, searchBox } from "./table.js";
import { table, withLowerBounds } from "./table.js";

/** @typedef {Record<string, number>} MetricValues The key is the name of a metric, or "timed". */
/** @typedef {{each: import("./model.js").Case, values: MetricValues}} KernelUser */
/** @typedef {{name: string, values: MetricValues, users: KernelUser[]}} SuiteKernel */

/** Launches and time have fixed places in both views, and all other metrics follow them. */
const furtherMetrics = aggregatedMetrics.filter(
  ({ name }) => !["count", "total_ns"].includes(name),
);

/** @param {{values: MetricValues}} row */
const launchesOf = (row) => row.values.count;

/** @param {{values: MetricValues}} row */
const totalTimeOf = (row) => row.values.total_ns;

/** @param {{values: MetricValues}} row */
const meanTimeOf = (row) => totalTimeOf(row) / (row.values.timed || 1);

/** @param {{values: MetricValues}} row */
const lacksTimes = (row) => row.values.timed < launchesOf(row);

const totalTimeColumn = () =>
  withLowerBounds(numberColumn("Total", totalTimeOf, durationText, true), lacksTimes);

/**
 * Aggregates each kernel over the cases that launch it. A benchmark counts with one iteration,
 * since its thousands of them would outweigh all the tests.
 */
function suiteKernels() {
  /** @type {SuiteKernel[]} */
  const kernels = index.kernels.map((name) => ({ name, values: {}, users: [] }));
  for (const each of index.cases) {
    for (const [position, timed, ...values] of each.uses) {
      const kernel = kernels[position];
      // Different kernels may share a name, and a case then has several uses of it.
      if (kernel.users.at(-1)?.each !== each) kernel.users.push({ each, values: {} });
      /** @type {(name: string, aggregate: string, total: number | null) => void} */
      const add = (name, aggregate, total) => {
        const divisor = divisorFor(aggregate, wholeIterations(each));
        const value = divisor === null ? 0 : (total ?? 0) / divisor;
        for (const { values: sums } of [kernel, kernel.users[kernel.users.length - 1]]) {
          const soFar = sums[name] ?? 0;
          sums[name] = aggregate === "sum" ? soFar + value : Math.max(soFar, value);
        }
      };
      aggregatedMetrics.forEach(({ name, aggregate }, i) => add(name, aggregate, values[i]));
      add("timed", "sum", timed);
    }
  }
  return kernels;
}

/**
 * @param {SuiteKernel[]} kernels
 * @returns {import("./table.js").Column<SuiteKernel>[]}
 */
function suiteKernelColumns(kernels) {
  const suiteTime = kernels.reduce((sum, kernel) => sum + totalTimeOf(kernel), 0) || 1;
  const percentText = (/** @type {number} */ share) => `${(share * 100).toFixed(1)}%`;
  return [
    {
      title: "Kernel",
      style: "wide",
      value: ({ name }) => suiteLabel(name),
      cell: ({ name }) => kernelLink(name),
    },
    totalTimeColumn(),
    numberColumn("Share", (kernel) => totalTimeOf(kernel) / suiteTime, percentText),
    numberColumn("Launches", launchesOf),
    numberColumn("Mean", meanTimeOf, durationText),
    numberColumn("Cases", ({ users }) => users.length),
    ...furtherMetrics.map(({ name, label, unit }) =>
      numberColumn(
        label,
        (/** @type {SuiteKernel} */ { values }) => values[name],
        textForUnit[unit],
      ),
    ),
  ];
}

/** @param {URLSearchParams} query */
export function kernelListView(query) {
  const kernels = suiteKernels();
  const columns = suiteKernelColumns(kernels);
  const results = h("div", "searched");
  const update = () => {
    const matches = searchMatcher(query);
    const rows = kernels.filter(({ name }) => matches(`${name} ${suiteLabel(name)}`));
    const sorted = table(rows, columns, query.get("sort") ?? "-Total", (order) =>
      keepInAddress(query, "sort", order),
    );
    results.replaceChildren(rows.length > 0 ? sorted : h("p", "dim", "No kernel matches."));
  };
  update();
  return [
    h(
      "section",
      "card stack tight",
      h("div", "row", searchBox(query, "Search kernels", update)),
      results,
    ),
    kernels.some(lacksTimes) &&
      h("p", "dim", "Some launches have no times. The shares are of the time that was measured."),
    index.cases.some((each) => each.iterations) &&
      h("p", "dim", "Each benchmark that passed counts with one iteration."),
  ];
}

/** @param {URLSearchParams} query */
export function kernelView(query) {
  const kernel = suiteKernels().find(({ name }) => name === query.get("name"));
  if (!kernel) throw new Error(`this report has no kernel named ${query.get("name")}`);
  /** @type {import("./table.js").Column<KernelUser>[]} */
  const columns = [
    // The status and the name of a case are shown as in the list of cases.
    ...caseColumns.slice(0, 2).map((column) => ({
      ...column,
      value: (/** @type {KernelUser} */ { each }) => column.value(each),
      cell: (/** @type {KernelUser} */ { each }) => column.cell(each),
    })),
    numberColumn("Launches", launchesOf),
    numberColumn("Mean", meanTimeOf, durationText),
    totalTimeColumn(),
  ];
  /** @type {(value: number, text: (value: number) => string) => string} */
  const orDash = (value, text) => (value ? text(value) : "–");
  /** @type {[string, string][]} */
  const further = furtherMetrics.map(({ name, label, unit }) => [
    label,
    orDash(kernel.values[name], textForUnit[unit]),
  ]);
  const untimed = launchesOf(kernel) - kernel.values.timed;
  if (untimed > 0) further.unshift(["Launches without times", countText(untimed)]);
  return [
    h("h1", {}, suiteLabel(kernel.name)),
    h("p", "mono dim", kernel.name),
    figureRow([
      [
        "Total",
        orDash(totalTimeOf(kernel), (ns) => (lacksTimes(kernel) ? "≥ " : "") + durationText(ns)),
      ],
      ["Launches", orDash(launchesOf(kernel), countText)],
      ...further,
    ]),
    card("Launched by", table(kernel.users, columns, "-Total")),
  ];
}
