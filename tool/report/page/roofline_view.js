// The launches whose hardware counters were read: a roofline, and a table of what bounds each.
import { card, h, svg } from "./dom.js";
import { durationText } from "./format.js";
import { suiteLabel } from "./kernel_labels.js";
import { caseLink, index, titleOf } from "./model.js";
import { table } from "./table.js";

/** @typedef {import("./measurements.js").MeasuredLaunch & {each: import("./model.js").Case}} CaseLaunch */
/** @typedef {{launch: CaseLaunch, intensity: number, rate: number, isDouble: boolean}} RooflinePoint */

const roofFrame = { width: 900, height: 380, left: 84, right: 32, top: 12, bottom: 40 };

/** @param {number} perSecond */
function rateText(perSecond) {
  const power = Math.max(0, Math.min(5, Math.floor(Math.log10(perSecond) / 3 + 1e-9)));
  return `${Number((perSecond / 1000 ** power).toPrecision(3))} ${["", "k", "M", "G", "T", "P"][power]}`;
}

/**
 * A launch without floating-point work or without traffic to DRAM has no place in the plot.
 * @param {CaseLaunch} launch
 * @returns {RooflinePoint[]}
 */
function pointsOf(launch) {
  const { fp32_operations: single = 0, fp64_operations: double = 0 } = launch.values;
  const { dram_bytes: bytes, duration_ns: ns } = launch.values;
  const operations = Math.max(single, double);
  if (!operations || !bytes || !ns) return [];
  return [
    {
      launch,
      intensity: operations / bytes,
      rate: (operations / ns) * 1e9,
      isDouble: double > single,
    },
  ];
}

/**
 * Makes an axis from one power of ten to another.
 * @param {number[]} values
 * @param {number} from The pixel of the low end.
 * @param {number} to
 */
function decades(values, from, to) {
  const logs = values.map(Math.log10);
  const low = Math.floor(logs.reduce((a, b) => Math.min(a, b)) - 0.1);
  const high = Math.ceil(logs.reduce((a, b) => Math.max(a, b)) + 0.1);
  return {
    ticks: Array.from({ length: high - low + 1 }, (_, i) => Number(`1e${low + i}`)),
    place: (/** @type {number} */ value) =>
      from + ((Math.log10(value) - low) / (high - low)) * (to - from),
  };
}

/**
 * @param {ReturnType<typeof decades>} x
 * @param {ReturnType<typeof decades>} y
 */
function rooflineGrid(x, y) {
  const { width, height, left, right, top, bottom } = roofFrame;
  const centred = { "text-anchor": "middle" };
  return [
    ...y.ticks.flatMap((tick) => [
      svg("line", { x1: left, x2: width - right, y1: y.place(tick), y2: y.place(tick) }),
      svg(
        "text",
        { x: left - 8, y: y.place(tick) + 4, "text-anchor": "end" },
        `${rateText(tick)}FLOP/s`,
      ),
    ]),
    ...x.ticks.flatMap((tick) => [
      svg("line", { x1: x.place(tick), x2: x.place(tick), y1: top, y2: height - bottom }),
      svg("text", { x: x.place(tick), y: height - bottom + 16, ...centred }, String(tick)),
    ]),
    svg(
      "text",
      { x: (left + width) / 2, y: height - 4, ...centred },
      "Operations for each byte of DRAM traffic",
    ),
  ];
}

/**
 * The roofs are those of the longest launch, whose clock rates are measured best.
 * @param {RooflinePoint[]} points
 */
function rooflinePlot(points) {
  const duration = (/** @type {RooflinePoint} */ point) => point.launch.values.duration_ns ?? 0;
  const { values } = points.reduce((a, b) => (duration(b) > duration(a) ? b : a)).launch;
  const {
    peak_dram_bytes_per_s: bandwidth,
    peak_fp32_per_s: single,
    peak_fp64_per_s: double,
  } = values;
  if (!bandwidth || !single || !double) return null;
  const { width, height, left, right, top, bottom } = roofFrame;
  const x = decades(
    [...points.map((point) => point.intensity), double / bandwidth / 10, (single / bandwidth) * 2],
    left,
    width - right,
  );
  const y = decades(
    [...points.map((point) => point.rate), x.ticks[0] * bandwidth, single],
    height - bottom,
    top,
  );
  const roofs = [single, double].map((peak, i) => {
    const corners = [
      [x.ticks[0], x.ticks[0] * bandwidth],
      [peak / bandwidth, peak],
      [x.ticks[x.ticks.length - 1], peak],
    ];
    const path = corners
      .map(([intensity, rate]) => `${x.place(intensity)},${y.place(rate)}`)
      .join(" ");
    return svg("polyline", {
      points: path,
      fill: "none",
      stroke: `var(--series-${i})`,
      "stroke-width": 2,
    });
  });
  const dots = points.map(({ launch, intensity, rate, isDouble }) =>
    svg(
      "a",
      { href: caseLink(launch.each) },
      svg(
        "title",
        {},
        `${suiteLabel(launch.kernel)} in ${titleOf(launch.each)}: ${rateText(rate)}FLOP/s`,
      ),
      svg("circle", {
        cx: x.place(intensity),
        cy: y.place(rate),
        r: 5,
        fill: `var(--series-${Number(isDouble)})`,
        opacity: 0.8,
      }),
    ),
  );
  return [
    svg(
      "svg",
      { class: "plot", viewBox: `0 0 ${width} ${height}`, "aria-label": "Roofline" },
      rooflineGrid(x, y),
      roofs.reverse(),
      dots,
    ),
    h(
      "div",
      "row",
      h("span", { style: "color: var(--series-0)" }, `● FP32, up to ${rateText(single)}FLOP/s`),
      h("span", { style: "color: var(--series-1)" }, `● FP64, up to ${rateText(double)}FLOP/s`),
      h("span", "dim", `DRAM, up to ${rateText(bandwidth)}B/s`),
    ),
  ];
}

/**
 * @param {string} title
 * @param {string} name
 * @returns {import("./table.js").Column<CaseLaunch>}
 */
function counterColumn(
  title,
  name,
  text = (/** @type {number} */ value) => `${value.toFixed(0)}%`,
) {
  const cell = (/** @type {CaseLaunch} */ { values }) =>
    values[name] === undefined ? "–" : text(values[name] ?? 0);
  return { title, style: "number", value: ({ values }) => values[name] ?? -1, cell };
}

/** @param {import("./model.js").Case[]} cases */
export function measuredLaunchCards(cases) {
  const launches = cases.flatMap((each) =>
    (each.measured ?? []).map((launch) => ({ ...launch, each })),
  );
  /** @type {import("./table.js").Column<CaseLaunch>[]} */
  const columns = [
    {
      title: "Launch",
      style: "wide",
      value: ({ kernel }) => suiteLabel(kernel),
      cell: ({ kernel, launch, each, bound, occupancy }) => [
        h("a", { class: "mono", title: kernel, href: caseLink(each) }, suiteLabel(kernel)),
        ` launch ${launch} of ${titleOf(each)}`,
        h("p", "dim", [bound, occupancy && `occupancy ${occupancy}`].filter(Boolean).join("; ")),
      ],
    },
    counterColumn("Time", "duration_ns", durationText),
    counterColumn("DRAM", "dram_percent"),
    counterColumn("L2", "l2_percent"),
    counterColumn("L1", "l1_percent"),
    counterColumn("Compute", "compute_percent"),
  ];
  const points = launches.flatMap(pointsOf);
  const plotted = points.length > 0 && index.gpus.length <= 1 && rooflinePlot(points);
  const caveat = `It shows ${points.length} of ${launches.length} launches. Integer, half-precision and tensor work is not counted.`;
  return [
    plotted && card("Roofline", plotted, h("p", "dim", caveat)),
    launches.length > 0 && card("Shares of the peak", table(launches, columns, "-Time")),
  ];
}

export const rooflineView = () => measuredLaunchCards(index.cases);
