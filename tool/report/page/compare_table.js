// The tables of a comparison: the figures that the verdict used, and those of the two attempts.
import { card, h } from "./dom.js";
import { divisorFor, hasCalls, hasWholeTotals, isLowerBound } from "./figures.js";
import { kernelFigure, measuredTotal, totalsShown } from "./figures.js";
import { countText, durationText, exactText, textForUnit } from "./format.js";
import { kernelLink } from "./kernel_labels.js";
import { aggregatedMetrics, index } from "./model.js";
import { table } from "./table.js";

/** @typedef {[low: number, high: number]} FigureRange */
/**
 * @typedef {object} Pair One figure on both sides.
 * @property {string} name The member of the totals, or the name of the kernel metric.
 * @property {string} label
 * @property {string} [kernel]
 * @property {(FigureRange | null)[]} ranges It is null on a side that did not measure the figure.
 * @property {import("./figures.js").FigureText} text
 * @property {string} [direction] It is "worse" or "better" if a difference is known to be so.
 */
/** @typedef {import("./model.js").Details[]} BothDetails */

/**
 * Gives the distance between the nearest ends of the ranges, as `gpuharness diff` does. It is null
 * if a side was not measured.
 * @param {Pick<Pair, "ranges">} pair
 */
function differenceOf({ ranges: [a, b] }) {
  if (!a || !b) return null;
  return b[0] > a[1] ? b[0] - a[1] : Math.min(b[1] - a[0], 0);
}

/** @param {{name: string}[][]} tables */
const namesInEither = (tables) => [...new Set(tables.flat().map(({ name }) => name))];

/** @param {import("./model.js").KernelMetric} metric */
const kernelPairLabel = ({ name, label }) => (name === "total_ns" ? "Time in " : `${label} of `);

/**
 * Reads a figure from both attempts.
 * @param {BothDetails} details
 * @param {string} aggregate
 * @param {(side: import("./model.js").Details) => number | null} read
 * @returns {(FigureRange | null)[]}
 */
function rangesOf(details, aggregate, read) {
  return details.map((side) => {
    const [value, divisor] = [read(side), divisorFor(aggregate, side.result.benchmark?.iterations)];
    return value === null || divisor === null ? null : [value / divisor, value / divisor];
  });
}

/**
 * @param {BothDetails} details
 * @returns {Pair[]}
 */
function totalPairs(details) {
  const totals = totalsShown.map(([label, name, text]) => {
    const ranges = rangesOf(details, name.startsWith("peak") ? "largest" : "sum", (side) =>
      isLowerBound(side.result, name) ? null : measuredTotal(side, name),
    );
    return { name, label, ranges, text };
  });
  const ranges = rangesOf(details, "sum", ({ result }) => result.duration_ns || null);
  const duration = { name: "duration_ns", label: "Duration", ranges, text: durationText };
  // The capture pass slows the host, so a benchmark's duration would mislead.
  return details.some(({ result }) => result.benchmark) ? totals : [duration, ...totals];
}

/**
 * Gives the time of a kernel, and then those of its other metrics that differ.
 * @param {BothDetails} details
 * @param {string} kernel
 * @returns {Pair[]}
 */
function kernelPairs(details, kernel) {
  const pairs = aggregatedMetrics.map((metric) => ({
    name: metric.name,
    label: kernelPairLabel(metric),
    kernel,
    ranges: rangesOf(details, metric.aggregate, (side) => kernelFigure(side, kernel, metric)),
    text: textForUnit[metric.unit],
  }));
  return [
    ...pairs.filter(({ name }) => name === "total_ns"),
    ...pairs.filter((pair) => pair.name !== "total_ns" && differenceOf(pair)),
  ];
}

/**
 * @param {BothDetails} details
 * @param {string} call
 * @returns {Pair}
 */
function callPair(details, call) {
  const ranges = rangesOf(details, "sum", ({ result, has_device_records: hasDeviceRecords }) => {
    const count = result.api.find(({ name }) => name === call)?.count;
    return count ?? (hasCalls(result) && hasDeviceRecords ? 0 : null);
  });
  return { name: "calls", label: `Calls of ${call}`, ranges, text: countText };
}

/**
 * Gives the totals and each kernel's time, and of all other figures only those that differ.
 * @param {BothDetails} details
 * @param {boolean} mayJudge Whether an exact figure that differs may be called worse or better.
 * @returns {Pair[]}
 */
function attemptPairs(details, mayJudge) {
  const results = details.map(({ result }) => result);
  const kernels = namesInEither(results.map((result) => result.kernels));
  const calls = namesInEither(results.map((result) => result.api));
  const pairs = [
    ...totalPairs(details),
    ...kernels.flatMap((kernel) => kernelPairs(details, kernel)),
    ...calls.map((call) => callPair(details, call)).filter(differenceOf),
  ].filter(({ ranges }) => ranges.some(Boolean));
  // An attempt that ended early has done less, which is no improvement.
  const whole = results.every((result) => result.status === "passed" && hasWholeTotals(result));
  for (const pair of pairs) {
    // A single time on each side cannot be told from noise.
    if (mayJudge && whole && pair.text !== durationText)
      pair.direction = Number(differenceOf(pair)) > 0 ? "worse" : "better";
  }
  return pairs;
}

/**
 * Gives the direction of the change that the verdict reports for a figure, if there is one.
 * @param {import("./model.js").Case} each
 * @param {string | undefined} key
 * @param {string | undefined} kernel
 */
const reportedDirection = (each, key, kernel) =>
  each.changes?.find((change) => key && change.key === key && change.kernel === kernel)?.direction;

/**
 * @param {import("./model.js").Case} each
 * @returns {Pair[]}
 */
function judgedPairs(each) {
  return (each.judged ?? []).flatMap(({ name, key, kernel, ranges }) => {
    const metric = index.kernelMetrics.find((known) => known.name === name);
    const [label, , text] =
      kernel !== undefined && metric
        ? [kernelPairLabel(metric), name, textForUnit[metric.unit]]
        : (totalsShown.find(([, member]) => member === name) ?? [name, name, countText]);
    if (!ranges.some(Boolean)) return [];
    const direction = reportedDirection(each, key, kernel);
    const title = name === "gpu_ns" ? "GPU time" : label;
    return [{ name, label: title, kernel, ranges, text, direction }];
  });
}

/**
 * Two values that differ must not read the same, so they then lose their rounding.
 * @param {Pair} pair
 * @param {number} side
 */
function valueCell(pair, side) {
  const range = pair.ranges[side];
  if (!range) return h("span", "dim", "not measured");
  const values = new Set(pair.ranges.flatMap((each) => each ?? []));
  const readAlike = new Set([...values].map(pair.text)).size < values.size;
  const text = readAlike ? exactText(pair.text) : pair.text;
  return range[0] === range[1] ? text(range[0]) : `${text(range[0])} to ${text(range[1])}`;
}

/** @param {Pair} pair */
function differenceCell(pair) {
  const difference = differenceOf(pair);
  if (difference === null) return h("span", "dim", "–");
  if (difference === 0)
    return h("span", "dim", String(pair.ranges[0]) === String(pair.ranges[1]) ? "same" : "overlap");
  const size = Math.abs(difference);
  const text = size < 1 ? exactText(pair.text) : pair.text;
  const style = pair.direction === "worse" || pair.direction === "better" ? pair.direction : "dim";
  return h("span", style, `${difference > 0 ? "+" : "−"}${text(size)}`);
}

/**
 * @param {import("./model.js").Case} each
 * @param {BothDetails} details
 * @param {{titles: string[], againstBase: boolean, labelOf: import("./kernel_labels.js").Labeller}} options
 */
export function comparisonTables(each, details, { titles, againstBase, labelOf }) {
  /** @type {(pairs: Pair[], sides: string[]) => HTMLElement} */
  const pairTable = (pairs, sides) => {
    /** @type {import("./table.js").Column<Pair>[]} */
    const columns = [
      {
        title: each.iterations === undefined ? "Measure" : "Measure, per iteration",
        style: "wide",
        value: (pair) => pair.label,
        cell: (pair) => [pair.label, pair.kernel && kernelLink(pair.kernel, labelOf)],
      },
      ...sides.map((title, i) => ({
        title,
        style: /** @type {const} */ ("number"),
        value: (/** @type {Pair} */ pair) => pair.ranges[i]?.[0] ?? -1,
        cell: (/** @type {Pair} */ pair) => valueCell(pair, i),
      })),
      {
        title: "Difference",
        style: "number",
        value: (pair) => (differenceOf(pair) ?? 0) / (pair.ranges[0]?.[0] || 1),
        cell: differenceCell,
      },
    ];
    return h("div", "pairs", table(pairs, columns));
  };

  const judged = againstBase ? judgedPairs(each) : [];
  const sameGpus = String(details[0].result.gpus) === String(details[1].result.gpus);
  const own = attemptPairs(details, judged.length === 0 && sameGpus);
  // The verdict may call a change of a total unclear, and the table must not then call it worse.
  for (const pair of againstBase && judged.length === 0 ? own : [])
    if (reportedDirection(each, pair.name, pair.kernel) === "unclear") pair.direction = undefined;
  if (judged.length === 0) return [h("section", "card", pairTable(own, titles))];

  const hasTimes = judged.some(({ name }) => name === "gpu_ns");
  const isJudged = (/** @type {Pair} */ { name, kernel }) =>
    kernel === undefined
      ? judged.some((pair) => pair.name === name)
      : aggregatedMetrics.some((metric) => metric.name === name && metric.judged) ||
        (hasTimes && name === "total_ns");
  const about =
    "These figures summarise the repeats that passed, and times are medians. " +
    "A range is where a further repeat may be expected, and two that overlap are no change.";
  const rest = own.filter((pair) => !isJudged(pair));
  return [
    card(
      "What the verdict used",
      h("div", "stack tight", h("p", "dim", about), pairTable(judged, ["Base", "New"])),
    ),
    rest.length > 0 && card("Other figures, of the two attempts shown", pairTable(rest, titles)),
  ];
}
