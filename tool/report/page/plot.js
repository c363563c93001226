// A line plot, in SVG, of the time of benchmarks against one of their arguments.
import { h, svg } from "./dom.js";
import { countText, durationText, roundStep } from "./format.js";

/** @typedef {{x: number, y: number, href: string, name: string}} Point */

const frame = { width: 560, height: 250, left: 64, right: 26, top: 12, bottom: 28 };

/**
 * Makes an axis, whose `place` maps a value to a pixel. It is logarithmic if the values span more
 * than a factor of twenty.
 * @param {number[]} values
 * @param {number} from The pixel of the low end.
 * @param {number} to The pixel of the high end.
 * @param {boolean} fromZero Whether a linear axis starts at zero. It also leaves a margin.
 */
function axis(values, from, to, fromZero = false) {
  let [low, high] = [Math.min(...values), Math.max(...values)];
  const log = low > 0 && high / low > 20;
  if (fromZero) [low, high] = log ? [low / 1.5, high * 1.5] : [0, high * 1.1 || 1];
  const scale = log ? Math.log10 : Number;
  const step = log ? 1 : roundStep((high - low) / 5 || 1);
  const first = Math.ceil(scale(low) / step);
  const steps = Array.from(
    { length: Math.floor(scale(high) / step) - first + 1 },
    (_, i) => (first + i) * step,
  );
  return {
    ticks: log ? steps.map((power) => 10 ** power) : steps,
    place: (/** @type {number} */ value) =>
      high === low
        ? (from + to) / 2
        : from + ((scale(value) - scale(low)) / (scale(high) - scale(low))) * (to - from),
  };
}

/**
 * Writes a multiple of 1024 as, for example, "4Ki" or "2Mi".
 * @param {number} value
 */
function argumentText(value) {
  const unit = [3, 2, 1].find((power) => value > 0 && value % 1024 ** power === 0);
  return unit ? `${value / 1024 ** unit}${" KMG"[unit]}i` : countText(value);
}

/** @typedef {ReturnType<typeof axis>} Axis */

/** @param {number} position */
const seriesColour = (position) => `var(--series-${position % 6})`;

/** @param {Axis} yAxis */
function timeGrid(yAxis) {
  return yAxis.ticks.flatMap((tick) => {
    const y = yAxis.place(tick);
    const label = durationText(tick).replace(/\.0+ /, " ");
    return [
      svg("line", { x1: frame.left, x2: frame.width, y1: y, y2: y }),
      svg("text", { x: frame.left - 8, y: y + 4, "text-anchor": "end" }, label),
    ];
  });
}

/**
 * Labels the values that the argument takes, leaving out those that would overlap.
 * @param {Point[]} points
 * @param {Axis} xAxis
 */
function argumentLabels(points, xAxis) {
  const labelWidth = 50;
  const labels = [];
  let firstFreeX = 0;
  for (const value of [...new Set(points.map(({ x }) => x))].sort((a, b) => a - b)) {
    const x = xAxis.place(value);
    if (x < firstFreeX) continue;
    firstFreeX = x + labelWidth;
    labels.push(
      svg("text", { x, y: frame.height - 8, "text-anchor": "middle" }, argumentText(value)),
    );
  }
  return labels;
}

/**
 * Draws one series as a line, with a dot for each benchmark that links to it.
 * @param {Point[]} points
 * @param {string} colour
 * @param {Axis} xAxis
 * @param {Axis} yAxis
 */
function seriesLine(points, colour, xAxis, yAxis) {
  points.sort((a, b) => a.x - b.x);
  const path = points.map(({ x, y }) => `${xAxis.place(x)},${yAxis.place(y)}`).join(" ");
  const dots = points.map(({ x, y, href, name }) => {
    const dot = svg("circle", { cx: xAxis.place(x), cy: yAxis.place(y), r: 4, fill: colour });
    return svg("a", { href }, svg("title", {}, `${name}: ${durationText(y)}`), dot);
  });
  return [
    svg("polyline", { points: path, fill: "none", stroke: colour, "stroke-width": 2 }),
    ...dots,
  ];
}

/**
 * @param {Map<string, Point[]>} series By name. Each x is an argument, and each y is nanoseconds.
 */
export function plot(series) {
  const points = [...series.values()].flat();
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const xAxis = axis(xs, frame.left + 14, frame.width - frame.right);
  const yAxis = axis(ys, frame.height - frame.bottom, frame.top, true);
  const lines = [...series.values()].flatMap((own, i) =>
    seriesLine(own, seriesColour(i), xAxis, yAxis),
  );
  const legend = [...series.keys()].map((name, i) =>
    h("span", { style: `color: ${seriesColour(i)}` }, `● ${name}`),
  );
  const label = "GPU time for an iteration, against the argument";
  return [
    svg(
      "svg",
      { class: "plot", viewBox: `0 0 ${frame.width} ${frame.height}`, "aria-label": label },
      timeGrid(yAxis),
      argumentLabels(points, xAxis),
      lines,
    ),
    series.size > 1 && h("div", "row", legend),
  ];
}
