// Maps the times and rows of a trace to the pixels of a timeline.
import { firstAfter } from "./trace.js";

/** @typedef {import("./trace.js").Slice} Slice */
/**
 * @typedef {object} View The part of a trace that is visible. Sizes are CSS pixels.
 * @property {import("./trace.js").Trace} trace
 * @property {number} from The time at the left edge, in microseconds.
 * @property {number} to
 * @property {number} width
 * @property {number} height
 * @property {number} scroll How far the rows are scrolled up.
 * @property {Slice} [selected]
 * @property {[left: number, right: number]} [flag] Where the guilty launch's label was drawn.
 */

/**
 * Sizes in pixels. The gutter on the left holds the names of the rows. The overview strip and the
 * ruler lie above `top`, and the memory curve lies below the last row.
 */
export const layout = {
  gutter: innerWidth < 600 ? 120 : 200,
  overview: 22,
  top: 44,
  row: 22,
  memory: 56,
};

/** @type {(view: View, time: number) => number} */
export const xOf = (view, time) =>
  layout.gutter + ((time - view.from) / (view.to - view.from)) * (view.width - layout.gutter);

/** @type {(view: View, x: number) => number} */
export const timeAt = (view, x) =>
  view.from + ((x - layout.gutter) / (view.width - layout.gutter)) * (view.to - view.from);

/** @type {(view: View, row: number) => number} */
export const yOf = (view, row) => layout.top + row * layout.row - view.scroll;

/** @param {import("./trace.js").Trace} trace */
export const fullHeight = (trace) =>
  layout.top + trace.rows.length * layout.row + (trace.peak ? layout.memory : 0) + 4;

/**
 * Visits the visible items with their position. Where several fall into one pixel, it visits only
 * the first.
 * @template {{start: number, end: number}} Item
 * @param {View} view
 * @param {Item[]} items
 * @param {(item: Item, left: number, width: number) => void} visit
 */
export function forEachVisible(view, items, visit) {
  for (let i = firstAfter(items, view.from); i < items.length && items[i].start <= view.to;) {
    const left = Math.max(xOf(view, items[i].start), layout.gutter);
    const width = Math.max(Math.min(xOf(view, items[i].end), view.width) - left, 1);
    visit(items[i], left, width);
    i = firstAfter(items, timeAt(view, left + width), i + 1);
  }
}
