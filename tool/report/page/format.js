/**
 * Three significant digits.
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function scaled(value, step, units) {
  let unit = 0;
  for (; Math.abs(value) >= step && unit + 1 < units.length; ++unit) value /= step;
  const decimals = unit === 0 || Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 10 ? 1 : 2;
  return `${value.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} ns */
export const durationText = (ns) => scaled(ns, 1000, ["ns", "µs", "ms", "s"]);

/** @param {number} bytes */
export const bytesText = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB"]);

const numberFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number} count */
export const countText = (count) => numberFormat.format(count);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} unixMs */
export const dateText = (unixMs) =>
  new Date(unixMs).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/**
 * A kernel's name without its return type and parameters.
 * @param {string} name
 */
export function shortKernel(name) {
  let end = name.length;
  for (let depth = 0; name.endsWith(")") && end > 0;) {
    const c = name[--end];
    depth += c === ")" ? 1 : c === "(" ? -1 : 0;
    if (depth === 0) break;
  }
  const short = name
    .slice(0, end || name.length)
    .replace(/^void /, "")
    .replaceAll("(anonymous namespace)::", "");
  return short.length > 140 ? `${short.slice(0, 139)}…` : short;
}

/**
 * The smallest of 1, 2, 5, 10, 20... that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}
