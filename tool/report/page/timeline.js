// The visible range and the selection of a timeline. trace.js reads the trace, timeline_paint.js
// draws it, and timeline_input.js handles the pointer and the keyboard.
import { factList, h } from "./dom.js";
import { bytesText, durationText } from "./format.js";
import { listenToInput } from "./timeline_input.js";
import { isUntimed, workBefore } from "./timeline_marks.js";
import { fullHeight, layout, yOf } from "./timeline_layout.js";
import { Painter } from "./timeline_paint.js";

const tallestPixels = 520;
const shortestSpanMicroseconds = 0.05;

/**
 * @param {import("./trace.js").Slice} slice
 * @param {(other: import("./trace.js").Slice) => void} goTo
 */
function sliceDetails(slice, goTo) {
  const { event, label, start, end, blame, linked } = slice;
  const { stack, message, timed: _, ...args } = event.args ?? {};
  /** @type {[string, unknown][]} */
  const pairs = Object.entries(args).map(([name, value]) => {
    if (/bytes|memory/.test(name)) return [name, bytesText(value)];
    return [name, Array.isArray(value) ? value.join(name === "arguments" ? ", " : " × ") : value];
  });
  const length = event.ph === "X" ? durationText((end - start) * 1000) : "";
  const text = message ?? stack?.join("\n");
  const target = event.cat?.startsWith("cuda_") ? "Go to its work" : "Go to its call";
  return h(
    "div",
    "stack tight",
    h(
      "div",
      "row",
      h("b", { class: "mono", title: event.name }, label),
      blame && h("span", "pill failed", blame),
      linked && h("button", { click: () => goTo(linked[0]) }, target),
    ),
    factList([
      [isUntimed(slice) ? "called at" : "start", `${start.toFixed(3)} µs`],
      ["duration", isUntimed(slice) ? "not measured" : length],
      ...pairs,
    ]),
    text && h("pre", "message", text),
  );
}

/** Holds the visible range and the selection. All of its times are microseconds. */
export class Timeline {
  /** @param {import("./trace.js").Trace} trace */
  constructor(trace) {
    const height = Math.min(fullHeight(trace), tallestPixels);
    /** @type {import("./timeline_layout.js").View} */
    this.view = { trace, from: 0, to: trace.end, width: 0, height, scroll: 0 };
    const label = "Timeline. Arrow keys select events, W and S zoom, A and D pan.";
    this.canvas = h("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": label,
      style: `height: ${height}px`,
    });
    this.viewport = h(
      "div",
      { class: "viewport", style: `height: ${height + 2}px`, scroll: () => this.draw() },
      h("div", { style: `height: ${fullHeight(trace)}px` }, this.canvas),
    );
    this.details = h("div", { class: "selection", "aria-live": "polite" });
    this.drawPending = false;
    this.canvas.addEventListener("themechange", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    listenToInput(this);
    this.select(undefined);
    this.fit(...trace.busy);
    // The timeline is not in the page yet, and nothing can be scrolled before it is.
    requestAnimationFrame(() => this.scrollToDevice());
  }

  /** Brings the guilty kernel's row into view, or else the first row of a device. */
  scrollToDevice() {
    const { guilty, rows } = this.view.trace;
    const first = guilty?.row ?? rows.findIndex((row) => row.onDevice);
    if (first >= 0) this.scrollToRow(first);
  }

  /** @param {number} row */
  scrollToRow(row) {
    const y = yOf({ ...this.view, scroll: this.viewport.scrollTop }, row);
    if (y < layout.top || y + layout.row > this.view.height)
      this.viewport.scrollTop += y - this.view.height / 2;
  }

  showDeviceWork() {
    this.fit(...this.view.trace.busy);
    this.scrollToDevice();
  }

  /**
   * Selects a slice and shows it with what explains it. For a failure's mark that is the last
   * device work before it, and for work without times it is the call.
   * @param {import("./trace.js").Slice} slice
   */
  goTo(slice) {
    const work = slice.row < 0 ? workBefore(this.view.trace, slice.start) : undefined;
    const context = work ?? (isUntimed(slice) ? slice.linked?.[0] : undefined) ?? slice;
    const [from, to] = [Math.min(context.start, slice.start), Math.max(context.end, slice.end)];
    const margin = work ? 0 : 2 * (to - from);
    if (to > from) this.fit(from - margin, to + margin);
    if (work) this.scrollToRow(work.row);
    this.select(slice, true);
  }

  /** Paints in the next animation frame, and only once however often it is called before that. */
  draw() {
    if (this.drawPending) return;
    this.drawPending = true;
    requestAnimationFrame(() => {
      const { canvas, view } = this;
      this.drawPending = false;
      view.width = canvas.clientWidth;
      view.scroll = this.viewport.scrollTop;
      const [width, height] = [view.width, view.height].map((size) =>
        Math.round(size * devicePixelRatio),
      );
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
      const context = canvas.getContext("2d", { alpha: false });
      if (!context || view.width <= layout.gutter) return;
      context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      new Painter(context, view).paint();
      canvas.setAttribute(
        "aria-description",
        `From ${view.from.toFixed(3)} to ${view.to.toFixed(3)} µs`,
      );
    });
  }

  /**
   * Shows a range of time, as far as the trace and the closest zoom allow.
   * @type {(from: number, to: number) => void}
   */
  show(from, to) {
    const limit = this.view.trace.end * 1.005;
    const span = Math.min(Math.max(to - from, shortestSpanMicroseconds), limit);
    this.view.from = Math.min(Math.max((from + to - span) / 2, 0), limit - span);
    this.view.to = this.view.from + span;
    this.draw();
  }

  /**
   * Shows a range of time with a margin on both sides.
   * @type {(from: number, to: number) => void}
   */
  fit(from, to) {
    const margin = Math.max((to - from) / 20, 1);
    this.show(from - margin, to + margin);
  }

  /** @param {number} time */
  pan(time) {
    this.show(this.view.from + time, this.view.to + time);
  }

  /**
   * @param {number} factor
   * @param {number} [around] The time that stays in place. It defaults to the selection if that
   *   is visible, and otherwise to the middle.
   */
  zoom(factor, around) {
    const { from, to, selected } = this.view;
    const selectionVisible = selected && selected.start > from && selected.start < to;
    const fixed = around ?? (selectionVisible ? selected.start : (from + to) / 2);
    this.show(fixed + (from - fixed) * factor, fixed + (to - fixed) * factor);
  }

  focusSelection() {
    if (this.view.selected) this.fit(this.view.selected.start, this.view.selected.end);
  }

  /**
   * Selects the guilty or first work of a launch, zooms in on it, and scrolls the page to the timeline.
   * @param {number} number
   */
  goToLaunch(number) {
    const slices = this.view.trace.rows
      .flatMap(({ slices }) => slices.filter(({ event }) => event.args?.launch === number))
      .sort((a, b) => a.start - b.start);
    const first = slices.find(({ blame }) => blame) ?? slices[0];
    // The timeline is not in the page yet, and nothing can be scrolled before it is.
    requestAnimationFrame(() => {
      if (first) {
        this.goTo(first);
      } else {
        this.details.replaceChildren(h("p", "notice", `Launch ${number} is not in this trace.`));
      }
      this.viewport.parentElement?.scrollIntoView({ block: "nearest" });
      this.canvas.focus({ preventScroll: true });
    });
  }

  /**
   * @param {import("./trace.js").Slice | undefined} slice
   * @param {boolean} reveal Whether to pan and scroll so that the slice is visible.
   */
  select(slice, reveal = false) {
    const { view } = this;
    view.selected = slice;
    const hint =
      "Click an event for its details. Drag to pan; Ctrl and the wheel, or W and S, zoom.";
    const follow = (/** @type {import("./trace.js").Slice} */ other) => {
      this.select(other, true);
      this.canvas.focus({ preventScroll: true });
    };
    this.details.replaceChildren(slice ? sliceDetails(slice, follow) : h("p", "dim", hint));
    this.details.classList.toggle("chosen", !!slice);
    if (slice && reveal) {
      if (slice.end < view.from || slice.start > view.to)
        this.pan(slice.start - (view.from + view.to) / 2);
      if (slice.row >= 0) this.scrollToRow(slice.row);
    }
    if (slice && slice.row >= 0 && this.canvas.isConnected) this.uncoverRow(slice.row);
    this.draw();
  }

  /**
   * Scrolls the page if the details, which stay at the bottom of the window, cover a row.
   * @param {number} row
   */
  uncoverRow(row) {
    const y = yOf({ ...this.view, scroll: this.viewport.scrollTop }, row + 1);
    const bottom = this.canvas.getBoundingClientRect().top + Math.min(y, this.view.height);
    scrollBy(0, Math.max(bottom - this.details.getBoundingClientRect().top, 0));
  }
}
