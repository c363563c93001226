// Arranges the slices of a trace in the rows of a timeline.

/** @typedef {import("./trace.js").TraceEvent} TraceEvent */
/** @typedef {import("./trace.js").Slice} Slice */
/** @typedef {import("./trace.js").Row} Row */

/** The process id of the host in a trace. Every other process is a device. */
export const hostPid = 1;

/**
 * The case lies on top, then come the NVTX ranges, and then the calls or the device work.
 * @param {TraceEvent} event
 */
function layerOf({ cat }) {
  if (cat === "test" || cat === "setup") return 0;
  return cat === "user_annotation" ? 1 : 2;
}

/**
 * Spreads the slices of one thread or stream over enough rows that none overlap.
 * @param {Slice[]} slices
 */
function spreadOverRows(slices) {
  slices.sort((a, b) => a.start - b.start || b.end - a.end);
  /** @type {Slice[][][]} */
  const layers = [[], [], []];
  for (const slice of slices) {
    const layer = layers[layerOf(slice.event)];
    // Half a nanosecond allows for the rounding of times in floating point.
    const free = layer.find((row) => row[row.length - 1].end <= slice.start + 0.0005);
    if (free) free.push(slice);
    else layer.push([slice]);
  }
  return layers.flat();
}

/**
 * Puts the id of a thread or stream before its name, because a long label is cut at its end.
 * @param {string} name
 */
const withIdFirst = (name) =>
  name.replace(/^(.*?) \(((?:thread|stream) \d+)\)( \+\d+)?/s, "$2$3 · $1");

/**
 * Makes the rows: a heading for the host and for each device, followed by its threads or streams.
 * @param {Slice[]} slices
 * @param {TraceEvent[]} metadata
 */
export function rowsOf(slices, metadata) {
  /** @type {Map<number, Map<number, Slice[]>>} */
  const processes = new Map();
  for (const slice of slices) {
    const { pid, tid } = slice.event;
    if (!processes.has(pid)) processes.set(pid, new Map());
    const threads = processes.get(pid);
    if (!threads?.has(tid)) threads?.set(tid, []);
    threads?.get(tid)?.push(slice);
  }
  const known = new Map(
    metadata.map((event) => [`${event.name} ${event.pid} ${event.tid}`, event.args]),
  );
  /** @type {Row[]} */
  const rows = [];
  for (const [pid, threads] of [...processes].sort(([a], [b]) => a - b)) {
    const onDevice = pid !== hostPid;
    rows.push({
      name: onDevice ? (known.get(`process_name ${pid} 0`)?.name ?? "GPU") : "Host",
      slices: [],
      heading: true,
    });
    const order = (/** @type {number} */ tid) =>
      known.get(`thread_sort_index ${pid} ${tid}`)?.sort_index ?? tid;
    for (const [tid, own] of [...threads].sort(([a], [b]) => order(a) - order(b))) {
      const name = known.get(`thread_name ${pid} ${tid}`)?.name ?? `thread ${tid}`;
      spreadOverRows(own).forEach((row, depth) => {
        for (const slice of row) slice.row = rows.length;
        rows.push({ name: depth === 0 ? withIdFirst(name) : "", slices: row, onDevice });
      });
    }
  }
  return rows;
}

/**
 * Merges the work of all devices into stretches that do not overlap, for the overview strip.
 * @param {Slice[]} slices
 */
export function busyStretches(slices) {
  const work = slices
    .filter(({ event }) => event.pid !== hostPid)
    .sort((a, b) => a.start - b.start);
  /** @type {{start: number, end: number}[]} */
  const stretches = [];
  for (const { start, end } of work) {
    const last = stretches.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else stretches.push({ start, end });
  }
  return stretches;
}
