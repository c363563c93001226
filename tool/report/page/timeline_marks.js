// Finds the places in a trace that explain a failure: the guilty launch, and the work before a mark.
import { firstAfter } from "./trace.js";

/**
 * Whether a slice is device work whose start and length are not known. It lies at its launch call.
 * @param {import("./trace.js").Slice} slice
 */
export const isUntimed = ({ event }) => event.args?.timed === false;

/**
 * Gives a kernel's name without its namespaces, template arguments and parameters, all of which a
 * sanitizer may spell otherwise than the trace does.
 * @param {string} name
 */
const functionName = (name) =>
  name.replace(/\(anonymous namespace\)|<unnamed>/g, "").match(/(\w+) ?(?:[<(#]|$)/)?.[1];

/**
 * Finds the slice of the kernel that hung or faulted. It gives nothing if several could be that
 * one, as in a graph that runs the kernel twice.
 * @param {import("./trace.js").Trace} trace
 * @param {import("./model.js").Result["fault"]} fault
 */
export function guiltySlice(trace, fault) {
  if (!fault?.kernel) return undefined;
  const number = fault.process ? "launch of child" : "launch";
  const suspects = trace.rows.flatMap(({ slices }) =>
    slices.filter((slice) => {
      if (slice.event.cat !== "kernel") return false;
      return fault.launch ? slice.event.args?.[number] === fault.launch : isUntimed(slice);
    }),
  );
  const wanted = functionName(fault.kernel);
  const named = suspects.filter(({ event }) => functionName(event.name) === wanted);
  return named.length === 1 ? named[0] : undefined;
}

/**
 * Finds the device work that started last before a time.
 * @param {import("./trace.js").Trace} trace
 * @param {number} time
 */
export function workBefore(trace, time) {
  /** @type {import("./trace.js").Slice | undefined} */
  let latest;
  for (const { slices, onDevice } of trace.rows) {
    if (!onDevice) continue;
    const next = firstAfter(slices, time);
    const slice = slices[next]?.start <= time ? slices[next] : slices[next - 1];
    if (slice && slice.start >= (latest?.start ?? 0)) latest = slice;
  }
  return latest;
}
