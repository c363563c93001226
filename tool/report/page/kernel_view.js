// Two views: the list of all kernels in the suite, and one kernel with the cases that launch it.
import { caseColumns } from "./case_list.js";
import { card, figureRow, h } from "./dom.js";
import { countText, durationText, textForUnit } from "./format.js";
import { kernelLink, suiteLabel } from "./kernel_labels.js";
import { aggregatedMetrics, divisorFor, index } from "./model.js";
import { searchMatcher, numberColumn, keepInAddress, searchBox, table } from "./table.js";

/** @typedef {Record<string, number>} MetricValues The key is the name of a metric. */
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
const meanTimeOf = (row) => totalTimeOf(row) / launchesOf(row);

/**
 * Aggregates each kernel over the cases that launch it. A benchmark counts with one iteration,
 * since its thousands of them would outweigh all the tests.
 */
function suiteKernels() {
  /** @type {SuiteKernel[]} */
  const kernels = index.kernels.map((name) => ({ name, values: {}, users: [] }));
  for (const each of index.cases) {
    for (const [position, ...values] of each.uses) {
      const kernel = kernels[position];
      /** @type {KernelUser} */
      const user = { each, values: {} };
      aggregatedMetrics.forEach((metric, i) => {
        const value = (values[i] ?? 0) / divisorFor(metric, each.iterations);
        const soFar = kernel.values[metric.name] ?? 0;
        user.values[metric.name] = value;
        kernel.values[metric.name] =
          metric.aggregate === "sum" ? soFar + value : Math.max(soFar, value);
      });
      kernel.users.push(user);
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
    numberColumn("Total", totalTimeOf, durationText, true),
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
  const results = h("div");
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
    index.cases.some((each) => each.iterations) &&
      h("p", "dim", "Each benchmark counts with one iteration."),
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
    numberColumn("Total", totalTimeOf, durationText, true),
  ];
  /** @type {[string, string][]} */
  const further = furtherMetrics.map(({ name, label, unit }) => [
    label,
    textForUnit[unit](kernel.values[name]),
  ]);
  return [
    h("h1", {}, suiteLabel(kernel.name)),
    h("p", "mono dim", kernel.name),
    figureRow([
      ["Total", durationText(totalTimeOf(kernel))],
      ["Launches", countText(launchesOf(kernel))],
      ...further,
    ]),
    card("Launched by", table(kernel.users, columns, "-Total")),
  ];
}
