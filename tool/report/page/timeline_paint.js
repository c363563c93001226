// Draws a timeline on a canvas. The cost of a frame depends on the number of pixels, and not on the
// number of events.
import { bytesText, roundStep } from "./format.js";
import { forEachVisible, layout, xOf, yOf } from "./timeline_layout.js";

/** @typedef {import("./trace.js").Slice} Slice */
/** @typedef {import("./timeline_layout.js").View} View */

/** More arrows than this from calls to their work would hide the slices. */
const mostArrows = 60;

/**
 * Chooses the unit of the ruler, and gives its size in microseconds.
 * @param {number} latestTime
 */
function rulerUnit(latestTime) {
  if (latestTime >= 2e6) return { unit: "s", size: 1e6 };
  if (latestTime >= 2e3) return { unit: "ms", size: 1e3 };
  return { unit: "µs", size: 1 };
}

/**
 * An instant is drawn wide enough to see, and a wide slice leaves a gap before the next one.
 * @param {Slice} slice
 * @param {number} width
 */
function drawnWidth(slice, width) {
  if (slice.start === slice.end) return 3;
  return width > 4 ? width - 0.5 : width;
}

/** Paints one frame. Each method draws the part of the timeline that it is named after. */
export class Painter {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {View} view
   */
  constructor(context, view) {
    this.context = context;
    this.view = view;
    const style = getComputedStyle(document.documentElement);
    this.colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
  }

  paint() {
    const { context, view } = this;
    context.textBaseline = "middle";
    context.font = "12px system-ui, sans-serif";
    this.box(this.colour("card"), 0, 0, view.width, view.height);
    const ticks = this.ticks();
    for (const [x] of ticks) this.box(this.colour("sunk"), x, layout.top, 1, view.height);
    const first = Math.floor(view.scroll / layout.row);
    const rows = view.trace.rows.slice(first, first + Math.ceil(view.height / layout.row));
    const work = rows.flatMap((row, i) => this.row(row, yOf(view, first + i)));
    this.memory();
    context.save();
    context.beginPath();
    context.rect(layout.gutter, 0, view.width, view.height);
    context.clip();
    if (work.length <= mostArrows)
      for (const slice of work) this.arrows(slice, this.colour("dim"), 0.55);
    this.selection();
    this.failures();
    this.guiltyLaunch();
    context.restore();
    this.box(this.colour("line"), layout.gutter - 1, 0, 1, view.height);
    this.ruler(ticks);
    this.overview();
  }

  /** @type {(colour: string, x: number, y: number, width: number, height: number) => void} */
  box(colour, x, y, width, height) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  /**
   * Draws text, cut off with an ellipsis if it is wider than `room`.
   * @type {(text: string, colour: string, x: number, y: number, room: number) => void}
   */
  text(text, colour, x, y, room) {
    let shown = text.slice(0, Math.ceil(room / 4));
    const width = this.context.measureText(shown).width;
    if (width > room || shown !== text)
      shown = `${shown.slice(0, Math.max((shown.length * room) / width - 2, 0))}…`;
    this.context.fillStyle = colour;
    this.context.fillText(shown, x, y, room);
  }

  /**
   * Chooses the ticks of the ruler, at round times at least 85 pixels apart.
   * @returns {[x: number, label: string][]}
   */
  ticks() {
    const { view } = this;
    const step = roundStep(((view.to - view.from) * 85) / Math.max(view.width - layout.gutter, 85));
    const { unit, size } = rulerUnit(view.to);
    const decimals = Math.max(0, Math.ceil(-Math.log10(step / size) - 1e-9));
    const first = Math.max(Math.ceil(view.from / step), 0);
    return Array.from({ length: Math.floor(view.to / step) - first + 1 }, (_, i) => {
      const time = (first + i) * step;
      return [Math.round(xOf(view, time)), `${(time / size).toFixed(decimals)} ${unit}`];
    });
  }

  /**
   * Draws one row, and returns the slices of device work that it drew.
   * @param {import("./trace.js").Row} row
   * @param {number} y
   */
  row(row, y) {
    const middle = y + layout.row / 2;
    if (row.heading) this.box(this.colour("sunk"), 0, y, this.view.width, layout.row - 2);
    this.text(
      row.name,
      this.colour(row.heading ? "text" : "dim"),
      row.heading ? 8 : 16,
      middle,
      layout.gutter - 22,
    );
    /** @type {Slice[]} */
    const work = [];
    forEachVisible(this.view, row.slices, (slice, left, width) => {
      const { args } = slice.event;
      const unfinished = args?.timed === false || args?.returned === false || args?.error;
      const drawn = drawnWidth(slice, width);
      this.box(unfinished ? "#f08a8f" : slice.colour, left, y + 1, drawn, layout.row - 3);
      if (width > 30) this.text(slice.label, "#14181f", left + 4, middle, width - 8);
      if (row.onDevice) work.push(slice);
    });
    return work;
  }

  memory() {
    const { view } = this;
    const { memory, peak, rows } = view.trace;
    if (!peak) return;
    const top = yOf(view, rows.length);
    const floor = top + layout.memory - 2;
    const heightOf = (/** @type {number} */ bytes) => (bytes / peak) * (layout.memory - 12);
    this.box(this.colour("line"), 0, top + 2, view.width, 1);
    this.text("Device memory", this.colour("text"), 8, top + 20, layout.gutter - 16);
    const pinned = memory.some((point) => point.pinned) ? ", with pinned" : "";
    this.text(
      `to ${bytesText(peak)}${pinned}`,
      this.colour("dim"),
      8,
      top + 38,
      layout.gutter - 16,
    );
    const [deviceColour, pinnedColour] = [this.colour("memory"), this.colour("series-1")];
    forEachVisible(view, memory, (point, left, width) => {
      this.context.globalAlpha = 0.25;
      this.box(deviceColour, left, floor, width, -heightOf(point.device));
      this.context.globalAlpha = 1;
      if (point.device) this.box(deviceColour, left, floor - heightOf(point.device), width, 1.5);
      if (point.pinned) this.box(pinnedColour, left, floor - heightOf(point.pinned), width, 1);
    });
  }

  /** @type {(slice: Slice, colour: string, opacity: number) => void} */
  arrows(slice, colour, opacity) {
    const { context, view } = this;
    context.strokeStyle = context.fillStyle = colour;
    context.globalAlpha = opacity;
    for (const other of slice.linked?.slice(0, mostArrows) ?? []) {
      const [call, work] = other.row < slice.row ? [other, slice] : [slice, other];
      const [x0, y0] = [xOf(view, call.start), yOf(view, call.row + 1) - 2];
      const [x1, y1] = [xOf(view, work.start), yOf(view, work.row) + 1];
      context.beginPath();
      context.moveTo(x0, y0);
      context.bezierCurveTo(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2 - 6, x1, y1 - 4);
      context.stroke();
      context.fill(new Path2D(`M${x1} ${y1}l-3 -5h6z`));
    }
    context.globalAlpha = 1;
  }

  selection() {
    const { context, view } = this;
    if (!view.selected || view.selected.row < 0) return;
    const left = Math.max(xOf(view, view.selected.start), 0);
    const right = Math.min(xOf(view, view.selected.end), view.width + 9);
    context.lineWidth = 1.5;
    this.arrows(view.selected, this.colour("text"), 1);
    context.strokeStyle = this.colour("text");
    if (right > 0)
      context.strokeRect(
        left,
        yOf(view, view.selected.row) + 1,
        Math.max(right - left, 2),
        layout.row - 3,
      );
    context.lineWidth = 1;
  }

  /**
   * Draws a label beside a line, on the side that has room for it, and gives its extent.
   * @type {(label: string, x: number, y: number) => [number, number]}
   */
  flag(label, x, y) {
    const { view } = this;
    const room = Math.max(view.width - x, x - layout.gutter);
    const width = Math.min(this.context.measureText(label).width + 12, room);
    const left = x + width > view.width ? x - width : x;
    // A solid box would look like a slice with a length.
    this.box(this.colour("bad-soft"), left, y, width, layout.row - 2);
    this.box(this.colour("bad"), x - 1, y, 3, layout.row - 2);
    this.text(label, this.colour("bad"), left + 6, y + 10, width - 8);
    return [left, left + width];
  }

  failures() {
    const { view } = this;
    let firstFreeX = layout.gutter;
    forEachVisible(view, view.trace.failures, (failure, x) => {
      this.box(this.colour("bad"), x - 1, layout.top, 2, view.height);
      if (x >= firstFreeX) firstFreeX = this.flag(failure.label, x, layout.top)[1] + 4;
    });
  }

  guiltyLaunch() {
    const { view } = this;
    const { guilty } = view.trace;
    view.flag = undefined;
    if (!guilty || guilty.end < view.from || guilty.start > view.to) return;
    const x = Math.max(xOf(view, guilty.start), layout.gutter);
    view.flag = this.flag(`${guilty.blame}: ${guilty.label}`, x, yOf(view, guilty.row) + 1);
  }

  /** @param {[number, string][]} ticks */
  ruler(ticks) {
    this.box(this.colour("card"), 0, 0, this.view.width, layout.top);
    for (const [x, label] of ticks) {
      this.box(this.colour("line"), x, layout.overview + 6, 1, layout.top - layout.overview - 6);
      this.text(label, this.colour("dim"), x + 4, layout.overview + 12, 106);
    }
  }

  /** Draws the whole case in one strip, and highlights the part that is visible below. */
  overview() {
    const { view } = this;
    const whole = { ...view, from: 0, to: view.trace.end };
    this.box(this.colour("sunk"), 0, 0, view.width, layout.overview);
    this.text("Whole case", this.colour("dim"), 8, layout.overview / 2, layout.gutter - 16);
    const left = Math.max(xOf(whole, view.from), layout.gutter);
    const width = Math.max(Math.min(xOf(whole, view.to), view.width) - left, 2);
    this.box(this.colour("bar"), left, 0, width, layout.overview);
    const busy = this.colour("good");
    forEachVisible(whole, view.trace.deviceBusy, (_, x, length) =>
      this.box(busy, x, 8, length, layout.overview - 16),
    );
    for (const failure of view.trace.failures)
      this.box(this.colour("bad"), xOf(whole, failure.start) - 1, 0, 2, layout.overview);
    for (const x of [left, left + width - 1])
      this.box(this.colour("link"), x, 0, 1, layout.overview);
  }
}
