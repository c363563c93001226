// Turns a Chrome trace into rows of slices that do not overlap, which can be searched by time.
import { shortKernel } from "./format.js";
import { bytesAt, packedBlock, unpackedStream } from "./model.js";

/** @typedef {{ph: string, cat?: string, name: string, pid: number, tid: number, ts: number, dur?: number, args?: Record<string, any>}} TraceEvent */
/**
 * @typedef {object} Slice Times are microseconds, as in the file.
 * @property {number} start
 * @property {number} end
 * @property {string} label
 * @property {string} colour
 * @property {TraceEvent} event
 * @property {number} row
 * @property {Slice[]} [linked] The work that a call caused, or the call that caused some work.
 */
/** @typedef {{name: string, slices: Slice[], heading?: boolean, onDevice?: boolean}} Row */
/**
 * @typedef {object} Trace
 * @property {Row[]} rows
 * @property {Slice[]} failures
 * @property {{start: number, end: number, device: number, pinned: number}[]} memory
 * @property {number} peak
 * @property {number} end
 * @property {[number, number]} busy From the call of the first device work to the end of the last.
 * @property {number} count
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
 * The file has one event on each line. A large one is read by those, as no string could hold it.
 * @param {import("./model.js").Place} place
 * @returns {Promise<TraceEvent[]>}
 */
async function eventsAt(place) {
  if (place[2] > 0) return JSON.parse(new TextDecoder().decode(await bytesAt(place))).traceEvents;
  const reader = unpackedStream(place[0]).pipeThrough(new TextDecoderStream()).getReader();
  /** @type {TraceEvent[]} */
  const events = [];
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      const phase = line.startsWith('{"ph":"') ? line[7] : "";
      if (
        phase === "X"
          ? events.length < mostEvents || line.includes('"cat":"test"')
          : phase && "MiC".includes(phase)
      ) {
        events.push(JSON.parse(line.replace(/,?\r?$/, "")));
      }
    }
  }
  return events;
}

/** @param {import("./model.js").Place} place */
export const traceFile = async (place) =>
  place[2] > 0 ? new Blob([await bytesAt(place)]) : packedBlock(place[0]);

/** @param {TraceEvent} event */
function appearanceOf(event) {
  if (event.cat === "kernel") {
    const hash = [...event.name].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 9973, 0);
    return {
      label: shortKernel(event.name).replace(/^(\w+::)+/, ""),
      colour: kernelColours[hash % kernelColours.length],
    };
  }
  const call = event.name.includes("Synchronize") ? "#e9a6c8" : "#93b9f0";
  return { label: event.name, colour: categoryColours[event.cat ?? ""] ?? call };
}

/**
 * The case, each depth of NVTX range, and the calls get rows of their own.
 * @param {Slice[]} slices Of one thread or stream.
 */
function stack(slices) {
  slices.sort((a, b) => a.start - b.start || b.end - a.end);
  /** @type {Slice[][][]} */
  const layers = [[], [], []];
  for (const slice of slices) {
    const { cat } = slice.event;
    const layer = layers[cat === "test" || cat === "setup" ? 0 : cat === "user_annotation" ? 1 : 2];
    const free = layer.find((row) => row[row.length - 1].end <= slice.start + 0.0005);
    if (free) free.push(slice);
    else layer.push([slice]);
  }
  return layers.flat();
}

/** @param {Slice[]} slices */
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
 * @param {Slice[]} slices
 * @param {TraceEvent[]} metadata
 */
function rowsOf(slices, metadata) {
  /** @type {Map<number, Map<number, Slice[]>>} */
  const processes = new Map();
  for (const slice of slices) {
    const { pid, tid } = slice.event;
    const threads = processes.get(pid) ?? processes.set(pid, new Map()).get(pid);
    (threads?.get(tid) ?? threads?.set(tid, []).get(tid))?.push(slice);
  }
  const known = new Map(
    metadata.map((event) => [`${event.name} ${event.pid} ${event.tid}`, event.args]),
  );
  /** @type {Row[]} */
  const rows = [];
  for (const [pid, threads] of [...processes].sort(([a], [b]) => a - b)) {
    const onDevice = pid !== 1;
    rows.push({
      name: onDevice ? (known.get(`process_name ${pid} 0`)?.name ?? "GPU") : "Host",
      slices: [],
      heading: true,
    });
    const order = (/** @type {number} */ tid) =>
      known.get(`thread_sort_index ${pid} ${tid}`)?.sort_index ?? tid;
    for (const [tid, own] of [...threads].sort(([a], [b]) => order(a) - order(b))) {
      const name = known.get(`thread_name ${pid} ${tid}`)?.name ?? `thread ${tid}`;
      stack(own).forEach((row, depth) => {
        for (const slice of row) slice.row = rows.length;
        rows.push({ name: depth === 0 ? name : "", slices: row, onDevice });
      });
    }
  }
  return rows;
}

/**
 * @param {import("./model.js").Place} place
 * @returns {Promise<Trace>}
 */
export async function loadTrace(place) {
  const events = await eventsAt(place);
  /** @type {Map<string, {label: string, colour: string}>} */
  const appearances = new Map();
  const sliceOf = (/** @type {TraceEvent} */ event) => {
    const key = event.cat + event.name;
    const { label, colour } = appearances.get(key) ?? appearanceOf(event);
    if (!appearances.has(key)) appearances.set(key, { label, colour });
    return { start: event.ts, end: event.ts + (event.dur ?? 0), label, colour, event, row: -1 };
  };
  /** @type {Slice[]} */
  const slices = events
    .filter(({ ph, cat }) => ph === "X" || (ph === "i" && cat === "user_annotation"))
    .map(sliceOf);
  const failures = events.filter(({ cat }) => cat === "failure" || cat === "fault").map(sliceOf);
  const end = [...slices, ...failures].reduce((latest, slice) => Math.max(latest, slice.end), 1);
  linkByCorrelation(slices);

  const points = events.filter(({ ph }) => ph === "C");
  const memory = points.map(({ ts, args }, i) => ({
    start: ts,
    end: points[i + 1]?.ts ?? end,
    device: Number(args?.["device bytes"]),
    pinned: Number(args?.["pinned bytes"]),
  }));
  const busy = slices
    .filter(({ event }) => event.pid !== 1)
    .reduce(
      ([from, to], work) => [
        Math.min(from, work.linked?.[0].start ?? work.start),
        Math.max(to, work.end),
      ],
      [end, 0],
    );
  const nearFailure = failures.find(({ start }) => start < busy[1] + (busy[1] - busy[0]));
  return {
    rows: rowsOf(
      slices,
      events.filter(({ ph }) => ph === "M"),
    ),
    failures,
    memory,
    peak: memory.reduce((most, point) => Math.max(most, point.device, point.pinned), 0),
    end,
    busy: busy[0] < busy[1] ? [busy[0], Math.max(busy[1], nearFailure?.end ?? 0)] : [0, end],
    count: slices.length,
    cut: place[2] === 0 && events.length >= mostEvents,
  };
}

/**
 * The index of the first item that ends at or after `time`.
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
