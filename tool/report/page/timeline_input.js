// Handles the pointer, the wheel and the keyboard on a timeline.
import { durationText } from "./format.js";
import { isUntimed } from "./timeline_marks.js";
import { layout, timeAt, xOf } from "./timeline_layout.js";
import { firstAfter } from "./trace.js";

/** @typedef {import("./timeline.js").Timeline} TimelineControl */

/**
 * Finds what is under the pointer. A thin slice or a failure can be hit from a few pixels away.
 * @param {import("./timeline_layout.js").View} view
 * @param {number} x
 * @param {number} y
 */
function sliceAt(view, x, y) {
  if (x < layout.gutter || y < layout.top) return undefined;
  const failure = view.trace.failures.find(({ start }) => Math.abs(xOf(view, start) - x) < 3);
  const slices =
    view.trace.rows[Math.floor((y - layout.top + view.scroll) / layout.row)]?.slices ?? [];
  const within = (/** @type {number} */ slack) => {
    const slice = slices[firstAfter(slices, timeAt(view, x - slack))];
    return slice && slice.start <= timeAt(view, x + slack) ? slice : undefined;
  };
  const { guilty } = view.trace;
  const onFlag =
    guilty &&
    view.flag &&
    slices === view.trace.rows[guilty.row].slices &&
    x >= view.flag[0] &&
    x <= view.flag[1];
  return onFlag ? guilty : (failure ?? within(0) ?? within(3));
}

/**
 * Finds the slice that an arrow key selects: the next one in the same row, or the nearest one in
 * the next row that has any. Without a selected slice it starts from the top row.
 * @param {import("./timeline_layout.js").View} view
 * @param {number} along It is -1 for left, 1 for right, and otherwise 0.
 * @param {number} across It is -1 for up, 1 for down, and otherwise 0.
 */
function neighbour(view, along, across) {
  const { rows } = view.trace;
  const from = view.selected;
  if (from && along && from.row >= 0)
    return rows[from.row].slices[rows[from.row].slices.indexOf(from) + along] ?? from;
  const time = Math.max(from?.start ?? 0, view.from);
  const step = from && from.row >= 0 ? across : 1;
  for (let row = (from?.row ?? -1) + step; rows[row]; row += step) {
    const { slices } = rows[row];
    if (slices.length > 0) return slices[firstAfter(slices, time)] ?? slices.at(-1);
  }
  return from;
}

/** @param {import("./trace.js").Slice} slice */
function tooltipOf(slice) {
  const { label, blame, event, start, end } = slice;
  const length = isUntimed(slice) ? "time not measured" : durationText((end - start) * 1000);
  return [label, blame, event.ph === "X" && length].filter(Boolean).join(", ");
}

/** @param {TimelineControl} timeline */
function listenToPointer(timeline) {
  const { canvas, view } = timeline;
  /** @type {{x: number, moved: boolean, inOverview: boolean} | undefined} */
  let drag;
  const centreOn = (/** @type {number} */ x) =>
    timeline.pan(timeAt({ ...view, from: 0, to: view.trace.end }, x) - (view.from + view.to) / 2);

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = { x: event.offsetX, moved: false, inOverview: event.offsetY < layout.overview };
    if (drag.inOverview) centreOn(event.offsetX);
  });
  canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    if (!drag) {
      const slice = sliceAt(view, offsetX, offsetY);
      canvas.title = slice ? tooltipOf(slice) : "";
      canvas.style.cursor = slice ? "pointer" : "";
    } else if (drag.inOverview) {
      centreOn(offsetX);
    } else if (drag.moved || Math.abs(offsetX - drag.x) > 3) {
      timeline.pan(timeAt(view, drag.x) - timeAt(view, offsetX));
      drag = { ...drag, x: offsetX, moved: true };
    }
  });
  canvas.addEventListener("pointerup", ({ offsetX, offsetY }) => {
    if (drag && !drag.moved && !drag.inOverview) timeline.select(sliceAt(view, offsetX, offsetY));
    drag = undefined;
  });
  canvas.addEventListener("pointercancel", () => (drag = undefined));
  canvas.addEventListener("dblclick", () => timeline.focusSelection());
}

/** @param {TimelineControl} timeline */
function listenToWheel(timeline) {
  const { canvas, view } = timeline;
  canvas.addEventListener(
    "wheel",
    (event) => {
      const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
      if (event.ctrlKey || event.metaKey)
        timeline.zoom(Math.exp(event.deltaY / 250), timeAt(view, event.offsetX));
      else if (sideways) timeline.pan(timeAt(view, event.deltaX || event.deltaY) - timeAt(view, 0));
      else return; // A plain turn of the wheel scrolls the page.
      event.preventDefault();
    },
    { passive: false },
  );
}

/** @param {TimelineControl} timeline */
function listenToKeys(timeline) {
  const { canvas, view } = timeline;
  const step = (/** @type {number} */ along, /** @type {number} */ across) =>
    timeline.select(neighbour(view, along, across), true);
  /** @type {Record<string, () => void>} */
  const actions = {
    w: () => timeline.zoom(0.7),
    s: () => timeline.zoom(1 / 0.7),
    a: () => timeline.pan((view.from - view.to) / 8),
    d: () => timeline.pan((view.to - view.from) / 8),
    f: () => timeline.focusSelection(),
    0: () => timeline.show(0, view.trace.end),
    l: () => timeline.select(view.selected?.linked?.[0] ?? view.selected, true),
    ArrowLeft: () => step(-1, 0),
    ArrowRight: () => step(1, 0),
    ArrowUp: () => step(0, -1),
    ArrowDown: () => step(0, 1),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey)
      return;
    event.preventDefault();
    actions[event.key]();
  });
}

/** @param {TimelineControl} timeline */
export function listenToInput(timeline) {
  listenToPointer(timeline);
  listenToWheel(timeline);
  listenToKeys(timeline);
}
