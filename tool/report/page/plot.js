import { h, svg } from "./dom.js";
import { countText, durationText, roundStep } from "./format.js";

/** @typedef {{x: number, y: number, href: string, name: string}} Point */

const frame = { width: 560, height: 250, left: 64, right: 26, top: 12, bottom: 28 };

/**
 * Logarithmic if the values span more than a factor of twenty.
 * @param {number[]} values
 * @param {number} from The pixel of the low end.
 * @param {number} to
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

/** @param {number} value */
function argumentText(value) {
  const unit = [3, 2, 1].find((power) => value > 0 && value % 1024 ** power === 0);
  return unit ? `${value / 1024 ** unit}${" KMG"[unit]}i` : countText(value);
}

/**
 * Nanoseconds against an argument.
 * @param {Map<string, Point[]>} series
 */
export function plot(series) {
  const points = [...series.values()].flat();
  const across = axis(
    points.map(({ x }) => x),
    frame.left + 14,
    frame.width - frame.right,
  );
  const up = axis(
    points.map(({ y }) => y),
    frame.height - frame.bottom,
    frame.top,
    true,
  );
  const grid = up.ticks.flatMap((tick) => [
    svg("line", { x1: frame.left, x2: frame.width, y1: up.place(tick), y2: up.place(tick) }),
    svg(
      "text",
      { x: frame.left - 8, y: up.place(tick) + 4, "text-anchor": "end" },
      durationText(tick).replace(/\.0+ /, " "),
    ),
  ]);
  let free = 0;
  for (const value of [...new Set(points.map(({ x }) => x))].sort((a, b) => a - b)) {
    if (across.place(value) < free) continue;
    free = across.place(value) + 50;
    grid.push(
      svg(
        "text",
        { x: across.place(value), y: frame.height - 8, "text-anchor": "middle" },
        argumentText(value),
      ),
    );
  }
  const colourOf = (/** @type {number} */ i) => `var(--series-${i % 6})`;
  const lines = [...series.values()].flatMap((own, i) => {
    const path = own
      .sort((a, b) => a.x - b.x)
      .map(({ x, y }) => `${across.place(x)},${up.place(y)}`);
    const dots = own.map(({ x, y, href, name }) => {
      const dot = svg("circle", { cx: across.place(x), cy: up.place(y), r: 4, fill: colourOf(i) });
      return svg("a", { href }, svg("title", {}, `${name}: ${durationText(y)}`), dot);
    });
    return [
      svg("polyline", {
        points: path.join(" "),
        fill: "none",
        stroke: colourOf(i),
        "stroke-width": 2,
      }),
      ...dots,
    ];
  });
  const legend = [...series.keys()].map((name, i) =>
    h("span", { style: `color: ${colourOf(i)}` }, `● ${name}`),
  );
  const label = "GPU time for an iteration, against the argument";
  return [
    svg(
      "svg",
      { class: "plot", viewBox: `0 0 ${frame.width} ${frame.height}`, "aria-label": label },
      grid,
      lines,
    ),
    series.size > 1 && h("div", "row", legend),
  ];
}
