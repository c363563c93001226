// Tells which figures of a result were measured, so that no view shows one that was not as zero.
import { bytesText, countText, durationText } from "./format.js";

/** @typedef {(value: number) => string} FigureText */

/**
 * The members of a result's totals that the page shows.
 * @type {[label: string, member: string, text: FigureText][]}
 */
export const totalsShown = [
  ["GPU busy", "gpu_ns", durationText],
  ["Kernels", "kernels", countText],
  ["Synchronisations", "syncs", countText],
  ["Copies", "copies", countText],
  ["Copied", "copied_bytes", bytesText],
  ["Peak memory", "peak_device_bytes", bytesText],
];

/**
 * Whether the totals miss nothing, although the trace may be cut off.
 * @param {import("./model.js").Result} result
 */
export const hasWholeTotals = ({ capture }) => capture.complete || capture.totals_exact;

/**
 * Whether CUDA calls were recorded. Without profiling only launches are, and a result that stands
 * for CTest's verdict alone has no command and no records.
 * @param {import("./model.js").Result} result
 */
export const hasCalls = ({ capture, rerun }) =>
  rerun !== "" && capture.reason !== "profiling was off";

/**
 * Gives a total, or null if it was not measured. A zero from a capture with gaps says nothing.
 * @param {import("./model.js").Details} details
 * @param {string} member
 */
export function measuredTotal({ result, has_device_records: hasDeviceRecords }, member) {
  const value = result.totals[member];
  if (member === "kernels") return result.rerun === "" ? null : value;
  if (!hasCalls(result)) return null;
  if (member === "syncs") return value;
  return hasDeviceRecords && (value > 0 || hasWholeTotals(result)) ? value : null;
}

/**
 * Whether a total is only a lower bound, because some of the device's records are missing.
 * @param {import("./model.js").Result} result
 * @param {string} member
 */
export const isLowerBound = (result, member) => member === "gpu_ns" && !hasWholeTotals(result);

/**
 * Gives the number by which a metric is divided. A benchmark's sums are shown for one iteration, so
 * that runs of different lengths compare. It is null for one that did not finish its loop.
 * @param {string} aggregate
 * @param {number | undefined} iterations
 */
export const divisorFor = (aggregate, iterations) =>
  aggregate === "sum" && iterations !== undefined ? iterations || null : 1;

/**
 * Gives a metric of a kernel in one attempt, or null if it was not measured. Different kernels may
 * share a name, so there may be several rows.
 * @param {import("./model.js").Details} details
 * @param {string} kernel
 * @param {import("./model.js").KernelMetric} metric
 */
export function kernelFigure(details, kernel, { name, unit, aggregate }) {
  const { result } = details;
  const rows = result.kernels.filter((row) => row.name === kernel);
  // A kernel that never ran has zero launches, but it does not have zero registers.
  if (rows.length === 0) {
    const known = name === "count" || (aggregate === "sum" && details.has_device_records);
    return known && hasWholeTotals(result) && hasCalls(result) ? 0 : null;
  }
  // A result from an earlier release may lack the metric.
  if (rows.some((row) => row[name] === undefined)) return null;
  if (unit === "nanoseconds" && rows.some((row) => row.timed < row.count)) return null;
  // Every kernel has registers, so a row without any had no record from the device.
  if (name !== "count" && unit !== "nanoseconds" && rows.every((row) => !row.registers))
    return null;
  const values = rows.map((row) => Number(row[name]));
  return aggregate === "sum" ? values.reduce((a, b) => a + b) : Math.max(...values);
}
