// A line plot, in SVG, of the time of benchmarks against one of their arguments.
import { h, svg } from "./dom.js";
import { countText, durationText, roundStep } from "./format.js";

/** @typedef {{x: number, y: number, spread: [number, number], href: string, title: string}} Point */

/** A narrow window gets a narrow drawing, so that its text is not scaled down with it. */
const frame = {
  width: Math.max(Math.min(560, innerWidth - 50), 280),
  height: 250,
  left: 64,
  right: 26,
  top: 12,
  bottom: 28,
};
const seriesOrder = new Intl.Collator("en", { numeric: true });

/** @typedef {(value: number) => number} Placer Maps a value to a pixel. */

/**
 * Whether values span so much that their axis is logarithmic.
 * @type {(low: number, high: number) => boolean}
 */
const spansWidely = (low, high) => low > 0 && high / low > 20;

/** @type {(scale: Placer, low: number, high: number, from: number, to: number) => Placer} */
const placer = (scale, low, high, from, to) => (value) =>
  high === low
    ? (from + to) / 2
    : from + ((scale(value) - scale(low)) / (scale(high) - scale(low))) * (to - from);

/**
 * A logarithmic axis has no place for an argument of 0, which goes one step before the smallest.
 * @param {number[]} values
 */
function argumentPlacer(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const smallest = Math.min(...values.filter((value) => value !== 0));
  const zero = smallest / Math.max((high / smallest) ** (1 / 6), 2);
  /** @type {Placer} */
  const scale = spansWidely(smallest, high) ? (value) => Math.log10(value || zero) : Number;
  return placer(scale, low, high, frame.left + 14, frame.width - frame.right);
}

/**
 * Gives the powers of ten in a range, and also twice and five times each if they are few.
 * @param {number} low
 * @param {number} high
 */
function logarithmicTicks(low, high) {
  const factors = high / low < 1000 ? [1, 2, 5] : [1];
  const ticks = [];
  for (let power = 10 ** Math.floor(Math.log10(low)); power <= high; power *= 10)
    ticks.push(...factors.map((factor) => factor * power));
  return ticks.filter((tick) => tick >= Math.max(low, 1) && tick <= high);
}

/**
 * Makes the axis of times. A linear one starts at zero.
 * @param {number[]} values
 */
function timeAxis(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const [from, to] = [frame.height - frame.bottom, frame.top];
  if (spansWidely(least, most)) {
    const [low, high] = [least / 1.5, most * 1.5];
    return { ticks: logarithmicTicks(low, high), place: placer(Math.log10, low, high, from, to) };
  }
  const high = Math.max(most * 1.1, 2);
  const step = roundStep(Math.max(high / 6, 1));
  const ticks = Array.from({ length: Math.floor(high / step) + 1 }, (_, i) => i * step);
  return { ticks, place: placer(Number, 0, high, from, to) };
}

/**
 * Writes a multiple of 1024 as, for example, "4Ki" or "2Mi".
 * @param {number} value
 */
function argumentText(value) {
  const unit = [3, 2, 1].find((power) => value > 0 && value % 1024 ** power === 0);
  return unit ? `${value / 1024 ** unit}${" KMG"[unit]}i` : countText(value);
}

/**
 * The theme has six colours. More series share out the hues, and neighbours differ in their dashes.
 * @param {number} position
 * @param {number} count
 */
function seriesStroke(position, count) {
  const few = count <= 6;
  return {
    stroke: few
      ? `var(--series-${position})`
      : `oklch(0.64 0.16 ${260 + (330 * position) / count})`,
    "stroke-dasharray": few ? undefined : [undefined, "7 3", "2 3"][position % 3],
    "stroke-width": 2,
  };
}

/** @param {ReturnType<typeof timeAxis>} yAxis */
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
 * @param {Placer} placeX
 */
function argumentLabels(points, placeX) {
  const characterWidth = 7;
  const labels = [];
  let firstFreeX = 0;
  for (const value of [...new Set(points.map(({ x }) => x))].sort((a, b) => a - b)) {
    const text = argumentText(value);
    const half = (text.length * characterWidth) / 2;
    const x = Math.min(placeX(value), frame.width - half);
    if (x - half < firstFreeX) continue;
    firstFreeX = x + half + 12;
    labels.push(svg("text", { x, y: frame.height - 8, "text-anchor": "middle" }, text));
  }
  return labels;
}

/**
 * Draws one series as a line. Each benchmark has a dot that links to it, and a bar for its spread.
 * @param {Point[]} points
 * @param {ReturnType<typeof seriesStroke>} stroke
 * @param {Placer} placeX
 * @param {Placer} placeY
 */
function seriesLine(points, stroke, placeX, placeY) {
  points.sort((a, b) => a.x - b.x);
  const path = points.map(({ x, y }) => `${placeX(x)},${placeY(y)}`).join(" ");
  const dots = points.map(({ x, y, spread: [least, most], href, title }) => {
    const [left, bottom, top] = [placeX(x) - 3, placeY(least), placeY(most)];
    const bar = `M${left} ${bottom}h6m-3 0V${top}m-3 0h6`;
    return svg(
      "a",
      { href },
      svg("title", {}, title),
      most > least && svg("path", { d: bar, stroke: stroke.stroke }),
      svg("circle", { cx: placeX(x), cy: placeY(y), r: 4, fill: stroke.stroke }),
    );
  });
  return [svg("polyline", { points: path, fill: "none", ...stroke }), ...dots];
}

/**
 * @param {Map<string, Point[]>} series By name. Each x is an argument, and each y is nanoseconds.
 */
export function plot(series) {
  const sorted = [...series].sort(([a], [b]) => seriesOrder.compare(a, b));
  const points = sorted.flatMap(([, own]) => own);
  const placeX = argumentPlacer(points.map(({ x }) => x));
  const yAxis = timeAxis(points.flatMap(({ spread }) => spread));
  const lines = sorted.flatMap(([, own], i) =>
    seriesLine(own, seriesStroke(i, series.size), placeX, yAxis.place),
  );
  const legend = sorted.map(([name], i) => {
    const sample = svg("path", { d: "M0 5h24", ...seriesStroke(i, series.size) });
    return h("span", {}, svg("svg", { width: 28, height: 10 }, sample), name || "default");
  });
  const label = "GPU time for an iteration, against the argument";
  return [
    svg(
      "svg",
      { class: "plot", viewBox: `0 0 ${frame.width} ${frame.height}`, "aria-label": label },
      timeGrid(yAxis),
      argumentLabels(points, placeX),
      lines,
    ),
    series.size > 1 && h("div", "row legend", legend),
  ];
}
