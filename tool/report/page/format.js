// Formats figures and names for people, as tool/report/units.cpp does for the terminal.
/**
 * Rounds to three significant digits, in the largest unit that the value fills.
 * @param {number} value
 * @param {number} step How many of each unit make the next one.
 * @param {string[]} units
 */
function inFittingUnit(value, step, units) {
  let unit = 0;
  for (; Math.abs(value) >= step && unit + 1 < units.length; ++unit) value /= step;
  let decimals = 0;
  if (unit > 0 && Math.abs(value) < 100) decimals = Math.abs(value) < 10 ? 2 : 1;
  return `${value.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} ns */
export const durationText = (ns) => inFittingUnit(ns, 1000, ["ns", "µs", "ms", "s"]);

/** @param {number} bytes */
export const bytesText = (bytes) => inFittingUnit(bytes, 1024, ["B", "KiB", "MiB", "GiB"]);

const numberFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** @param {number} count */
export const countText = (count) => numberFormat.format(count);

/** The function that formats a metric, by the metric's unit. */
export const textForUnit = { count: countText, nanoseconds: durationText, bytes: bytesText };

/**
 * Gives a function that writes the values of `text` in their smallest unit, so that close ones read
 * differently.
 * @param {(value: number) => string} text
 * @returns {(value: number) => string}
 */
export function exactText(text) {
  const unit = text(0).slice(1);
  return (value) =>
    value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 6 : 2 }) + unit;
}

/**
 * Gives "1 finding" or "2 findings".
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} unixMs */
export const dateText = (unixMs) =>
  new Date(unixMs).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/**
 * Gives the distance between an axis's ticks: the first of 1, 2, 5, 10, 20... from `least` on.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((factor) => factor * power >= least) ?? 10) * power;
}
