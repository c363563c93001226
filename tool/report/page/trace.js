// Reads a Chrome trace into rows of slices. The slices in a row do not overlap, so a row can be
// searched by time.
import { bytesAt, packedBlock, unpackedStream } from "./model.js";
import { busyStretches, hostPid, rowsOf } from "./trace_rows.js";

/** @typedef {{ph: string, cat?: string, name: string, pid: number, tid: number, ts: number, dur?: number, args?: Record<string, any>}} TraceEvent */
/**
 * @typedef {object} Slice One bar of the timeline. Its times are microseconds, as in the file.
 * @property {number} start
 * @property {number} end
 * @property {string} label
 * @property {string} colour
 * @property {TraceEvent} event
 * @property {number} row Its position in Trace.rows, or -1 for a failure, which crosses all rows.
 * @property {Slice[]} [linked] The work that a call caused, or the call that caused some work.
 * @property {string} [blame] Says of the guilty launch what happened to it, such as "hung".
 */
/** @typedef {{name: string, slices: Slice[], heading?: boolean, onDevice?: boolean}} Row */
/**
 * @typedef {object} Trace
 * @property {Row[]} rows
 * @property {{start: number, end: number}[]} deviceBusy When any row of a device has work.
 * @property {Slice[]} failures
 * @property {Slice} [guilty] The kernel that hung or faulted.
 * @property {{start: number, end: number, device: number, pinned: number}[]} memory
 * @property {number} peak The highest value in `memory`, in bytes.
 * @property {number} end
 * @property {[number, number]} busy The range that is shown at first: from the call of the first
 *   device work to the end of the last.
 * @property {number} count The number of slices.
 * @property {boolean} cut Whether the file has more events than were read.
 */

const mostEvents = 1_000_000;
const kernelColours = ["#6cc497", "#8fcf6e", "#57c2c0", "#b5cf5f", "#7fd6b9", "#69b86f"];
/** @type {Record<string, string>} */
const categoryColours = {
  test: "#c5ccd8",
  setup: "#c5ccd8",
  user_annotation: "#c9b3f2",
  gpu_memcpy: "#f2b766",
  gpu_memset: "#ecd679",
  failure: "#f08a8f",
};

/**
 * A trace that was gzipped on disk is in the page as it was, and so is a whole block.
 * @param {import("./model.js").BlockRange} range
 */
export const isGzipped = ([, , size]) => size === 0;

/**
 * Decides from its text whether a line of a large trace is parsed. Arrows never are, as they follow
 * from the correlation ids. Past the limit, the only slice that is still read is that of the case.
 * @param {string} line
 * @param {number} eventsSoFar
 */
function isWantedLine(line, eventsSoFar) {
  if (!line.startsWith('{"ph":"')) return false;
  const phase = line[7];
  if (phase === "X") return eventsSoFar < mostEvents || line.includes('"cat":"test"');
  return phase === "M" || phase === "i" || phase === "C";
}

/**
 * A large trace may not fit into one string, so it is read by lines, each of which holds one event.
 * @param {import("./model.js").BlockRange} range
 * @returns {Promise<TraceEvent[]>}
 */
async function eventsAt(range) {
  if (!isGzipped(range))
    return JSON.parse(new TextDecoder().decode(await bytesAt(range))).traceEvents;
  const reader = unpackedStream(range[0]).pipeThrough(new TextDecoderStream()).getReader();
  /** @type {TraceEvent[]} */
  const events = [];
  let unfinishedLine = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (unfinishedLine + piece.value).split("\n");
    unfinishedLine = lines.pop() ?? "";
    for (const line of lines) {
      if (isWantedLine(line, events.length)) events.push(JSON.parse(line.replace(/,?\r?$/, "")));
    }
  }
  return events;
}

/**
 * Gives the trace as it was on disk, for a download.
 * @param {import("./model.js").BlockRange} range
 */
export const traceFile = async (range) =>
  isGzipped(range) ? packedBlock(range[0]) : new Blob([await bytesAt(range)]);

/**
 * A kernel's colour follows from its name, so that it is the same in every timeline.
 * @param {TraceEvent} event
 * @param {import("./kernel_labels.js").Labeller} labelOf
 */
function appearanceOf(event, labelOf) {
  if (event.cat === "kernel") {
    const hash = [...event.name].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 9973, 0);
    return {
      label: labelOf(event.name),
      colour: kernelColours[hash % kernelColours.length],
    };
  }
  const callColour = event.name.includes("Synchronize") ? "#e9a6c8" : "#93b9f0";
  return { label: event.name, colour: categoryColours[event.cat ?? ""] ?? callColour };
}

/**
 * Links each CUDA call with the device work that it caused.
 * @param {Slice[]} slices
 */
function linkByCorrelation(slices) {
  /** @type {Map<number, Slice>} */
  const calls = new Map();
  for (const slice of slices)
    if (slice.event.cat?.startsWith("cuda_")) calls.set(slice.event.args?.correlation, slice);
  for (const slice of slices) {
    const call = calls.get(slice.event.args?.correlation ?? -1);
    if (!call || call === slice) continue;
    slice.linked = [call];
    (call.linked ??= []).push(slice);
  }
}

/**
 * Each point of the memory curve lasts until the next one.
 * @param {TraceEvent[]} events
 * @param {number} end
 */
function memoryCurve(events, end) {
  const points = events.filter(({ ph }) => ph === "C");
  return points.map(({ ts, args }, i) => ({
    start: ts,
    end: points[i + 1]?.ts ?? end,
    device: Number(args?.["device bytes"]),
    pinned: Number(args?.["pinned bytes"]),
  }));
}

/**
 * Finds Trace.busy. The range also takes in a failure that comes soon after the last device work,
 * and is the whole case if there is no such work.
 * @param {Slice[]} slices
 * @param {Slice[]} failures
 * @param {number} end
 * @returns {[number, number]}
 */
function busyRange(slices, failures, end) {
  let [from, to] = [end, 0];
  for (const work of slices) {
    if (work.event.pid === hostPid) continue;
    from = Math.min(from, work.linked?.[0].start ?? work.start);
    to = Math.max(to, work.end);
  }
  if (from >= to) return [0, end];
  const nearFailure = failures.find(({ start }) => start < to + (to - from));
  return [from, Math.max(to, nearFailure?.end ?? 0)];
}

/**
 * @param {import("./model.js").BlockRange} range
 * @param {import("./kernel_labels.js").Labeller} labelOf
 * @returns {Promise<Trace>}
 */
export async function loadTrace(range, labelOf) {
  const events = await eventsAt(range);
  /** @type {Map<string, {label: string, colour: string}>} */
  const appearances = new Map();
  const sliceOf = (/** @type {TraceEvent} */ event) => {
    const key = event.cat + event.name;
    const { label, colour } = appearances.get(key) ?? appearanceOf(event, labelOf);
    if (!appearances.has(key)) appearances.set(key, { label, colour });
    return { start: event.ts, end: event.ts + (event.dur ?? 0), label, colour, event, row: -1 };
  };
  /** @type {Slice[]} */
  const slices = events
    .filter(({ ph, cat }) => ph === "X" || (ph === "i" && cat === "user_annotation"))
    .map(sliceOf);
  const failures = events
    .filter(({ cat }) => cat === "failure" || cat === "fault")
    .map(sliceOf)
    .sort((a, b) => a.start - b.start);
  const end = [...slices, ...failures].reduce((latest, slice) => Math.max(latest, slice.end), 1);
  linkByCorrelation(slices);

  const memory = memoryCurve(events, end);
  const metadata = events.filter(({ ph }) => ph === "M");
  return {
    rows: rowsOf(slices, metadata),
    deviceBusy: busyStretches(slices),
    failures,
    memory,
    peak: memory.reduce((most, point) => Math.max(most, point.device, point.pinned), 0),
    end,
    busy: busyRange(slices, failures, end),
    count: slices.length,
    cut: isGzipped(range) && events.length >= mostEvents,
  };
}

/**
 * Gives the position of the first item from `low` on that ends at or after `time`.
 * @param {{end: number}[]} items
 * @param {number} time
 */
export function firstAfter(items, time, low = 0) {
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (items[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}
