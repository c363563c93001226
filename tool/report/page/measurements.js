// What several views show of line counts, counters and repeats. html_measurements.cpp writes the data.
import { card, h } from "./dom.js";
import { countText } from "./format.js";
import { kernelLink } from "./kernel_labels.js";
import { index, linkTo } from "./model.js";

/** @typedef {{file: string, line: number, text: string, about: string}} NotedLine */
/** @typedef {{kernel: string, instructions: number, lines: NotedLine[]}} CostlyKernel */
/** @typedef {{kernel: string, launch: number, bound: string, occupancy: string, values: Record<string, number | undefined>}} MeasuredLaunch */
/** @typedef {{count: number, least: number, median: number, most: number}} RepetitionTimes A benchmark's GPU time for one iteration, in nanoseconds. */
/**
 * @typedef {object} JudgedFigure A figure as `gpuharness diff` saw it, over all repeats.
 * @property {string} name The member of the totals, or the name of the kernel metric.
 * @property {string} [key] A change of this figure has the same key and kernel.
 * @property {string} [kernel]
 * @property {([low: number, high: number] | null)[]} ranges In the base, and in the new run.
 */
/**
 * @typedef {object} CoveredFile
 * @property {string} path
 * @property {number} lines Those that have machine code.
 * @property {number} linesRun
 * @property {number} kernels
 * @property {number} kernelsRun
 * @property {number} instructions
 * @property {import("./model.js").BlockRange} source Where its AnnotatedSource lies.
 */
/** @typedef {{folder: string, warnings: string[], files: CoveredFile[]}} Coverage */
/** @typedef {Record<string, number> & {text?: string}} CountedLine It has `line` and the counts of lines.json. */
/** @typedef {{source: string[], lines: CountedLine[]}} AnnotatedSource `source` is empty if the file could not be had. */

/**
 * Gives "stats.cu:14", as a link if the page has that file's counts.
 * @param {string} file
 * @param {number} line
 */
function lineLink(file, line) {
  const href =
    index.coverage?.files.some(({ path }) => path === file) && linkTo("source", { file, line });
  return h("a", { class: "mono", title: file, href }, `${file.split("/").pop()}:${line}`);
}

/** @param {NotedLine[]} lines */
export const notedLines = (lines) =>
  lines.map(({ file, line, text, about }) =>
    h("div", "noted", h("p", {}, lineLink(file, line), ` ${about}`), text && h("code", {}, text)),
  );

/**
 * @param {CostlyKernel[]} kernels
 * @param {import("./kernel_labels.js").Labeller} labelOf
 */
export function costlyLinesCard(kernels, labelOf) {
  const sections = kernels.map(({ kernel, instructions, lines }) =>
    h(
      "div",
      "stack tight",
      h(
        "p",
        {},
        kernelLink(kernel, labelOf),
        h("span", "dim", ` ${countText(instructions)} instructions`),
      ),
      notedLines(lines),
    ),
  );
  return kernels.length > 0 && card("Costliest lines", h("div", "stack", sections));
}
