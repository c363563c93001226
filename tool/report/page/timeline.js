// The card that shows an attempt's trace as a timeline. trace.js reads the trace, timeline_paint.js
// draws it, and timeline_input.js handles the pointer and the keyboard.
import { factList, h } from "./dom.js";
import { bytesText, counted, durationText } from "./format.js";
import { listenToInput } from "./timeline_input.js";
import { fullHeight, layout, Painter, yOf } from "./timeline_paint.js";
import { isGzipped, loadTrace, traceFile } from "./trace.js";

const tallestPixels = 520;
const shortestSpanMicroseconds = 0.05;

/** @param {import("./trace.js").Slice} slice */
function sliceDetails({ event, label, start, end }) {
  const { stack, message, ...args } = event.args ?? {};
  /** @type {[string, unknown][]} */
  const pairs = Object.entries(args).map(([name, value]) => {
    if (/bytes|memory/.test(name)) return [name, bytesText(value)];
    return [name, Array.isArray(value) ? value.join(name === "arguments" ? ", " : " × ") : value];
  });
  const length = event.ph === "X" && args.timed !== false ? durationText((end - start) * 1000) : "";
  const text = message ?? stack?.join("\n");
  return h(
    "div",
    "stack tight",
    h("b", { class: "mono", title: event.name }, label),
    factList([["start", `${start.toFixed(3)} µs`], ["duration", length], ...pairs]),
    text && h("pre", "message", text),
  );
}

/** Holds the visible range and the selection. All of its times are microseconds. */
export class Timeline {
  /** @param {import("./trace.js").Trace} trace */
  constructor(trace) {
    const height = Math.min(fullHeight(trace), tallestPixels);
    /** @type {import("./timeline_paint.js").View} */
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
   * Selects the first work of a launch, zooms in on it, and scrolls the page to the timeline.
   * @param {number} number
   */
  goToLaunch(number) {
    const [first] = this.view.trace.rows
      .flatMap(({ slices }) => slices.filter(({ event }) => event.args?.launch === number))
      .sort((a, b) => a.start - b.start);
    // The timeline is not in the page yet, and nothing can be scrolled before it is.
    requestAnimationFrame(() => {
      if (first) {
        const margin = 2 * (first.end - first.start);
        this.fit(first.start - margin, first.end + margin);
        this.select(first, true);
      } else {
        this.details.replaceChildren(h("p", "notice", `Launch ${number} is not in this trace.`));
      }
      this.details.scrollIntoView({ block: "nearest" });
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
    this.details.replaceChildren(slice ? sliceDetails(slice) : h("p", "dim", hint));
    if (slice && reveal) {
      if (slice.end < view.from || slice.start > view.to)
        this.pan(slice.start - (view.from + view.to) / 2);
      const y = yOf(view, slice.row);
      if (y < layout.top || y + layout.row > view.height)
        this.viewport.scrollTop += y - view.height / 2;
    }
    this.draw();
  }
}

/**
 * @param {import("./model.js").BlockRange} range
 * @param {string} name
 */
async function download(range, name) {
  const href = URL.createObjectURL(await traceFile(range));
  const extension = isGzipped(range) ? "json.gz" : "json";
  const fileName = name.replace(/[^\w.-]+/g, "_").slice(0, 100);
  h("a", { href, download: `${fileName}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {import("./model.js").Attempt} attempt
 * @param {string} name The name of the case, which a download takes as its file name.
 * @param {{labelOf: import("./kernel_labels.js").Labeller, heading?: string, launch?: number}} options
 *   `launch` is the number of a launch to select at once.
 */
export async function timelineCard(attempt, name, { labelOf, heading = "Timeline", launch }) {
  const range = attempt.trace;
  if (!range)
    return h(
      "p",
      "card dim",
      attempt.noTrace ? `No timeline: ${attempt.noTrace}` : "No trace was kept.",
    );
  const trace = await loadTrace(range, labelOf);
  const timeline = new Timeline(trace);
  if (launch) timeline.goToLaunch(launch);
  const button = (/** @type {string} */ text, /** @type {() => void} */ click, label = text) =>
    h("button", { click, "aria-label": label }, text);
  const [failure] = trace.failures;
  return h(
    "section",
    "card timeline stack tight",
    h(
      "div",
      "row",
      h("h2", {}, heading),
      h(
        "span",
        "dim grow",
        counted(trace.count, "event") + (trace.cut ? "; the download has the rest" : ""),
      ),
      button("−", () => timeline.zoom(2), "Zoom out"),
      button("+", () => timeline.zoom(0.5), "Zoom in"),
      button("GPU work", () => timeline.fit(...trace.busy)),
      button("Whole case", () => timeline.show(0, trace.end)),
      failure && button("Failure", () => timeline.select(failure, true)),
      button("Download for Perfetto", () => download(range, name)),
    ),
    timeline.viewport,
    timeline.details,
  );
}
