// Reads the data that html_index.cpp and html_payload.cpp put into the page: the index, which is
// plain JSON, and the blocks of results and traces, which are gzipped and in base64.

/** @typedef {[block: number, offset: number, size: number]} BlockRange A range of a block's unpacked bytes. A size of 0 means the whole block. */
/**
 * @typedef {object} Attempt
 * @property {string} status
 * @property {number} started In milliseconds since 1970.
 * @property {BlockRange} details Where its Details lie.
 * @property {BlockRange | null} trace
 * @property {string} noTrace Why a trace that was kept is not in the page.
 */
/**
 * @typedef {object} KernelMetric A row of the table in tool/analysis/kernel_metrics.cpp.
 * @property {string} name Its key in result.json.
 * @property {string} label
 * @property {string} heading A short label for the table of one case's kernels.
 * @property {"count" | "nanoseconds" | "bytes"} unit
 * @property {"none" | "sum" | "largest"} aggregate How the values of several cases give one.
 * @property {boolean} judged Whether `gpuharness diff` compares it.
 */
/** @typedef {[kernel: number, timed: number | null, ...values: (number | null)[]]} KernelUse A position in Index.kernels, the number of timed launches, and a value for each of `aggregatedMetrics`. */
/**
 * @typedef {object} Case Its figures are those of the attempt at the position `shown`.
 * @property {string} program
 * @property {string} name
 * @property {string} place The variant, the artifact folder and the rank, if there are several.
 * @property {string} status
 * @property {number} ns How long the case took on the host.
 * @property {number} gpuNs
 * @property {number} kernels
 * @property {number} syncs
 * @property {number} copied In bytes.
 * @property {number} peak The peak of device memory, in bytes.
 * @property {KernelUse[]} uses
 * @property {number} shown
 * @property {Attempt[]} attempts
 * @property {string} [cause] Only a case that failed, crashed or hung has this.
 * @property {boolean} [setup]
 * @property {boolean} [earlier] The newest run in its folder did not include the case.
 * @property {boolean} [incomplete]
 * @property {boolean} [partial] Records of the device are missing, so `gpuNs` is a lower bound.
 * @property {number} [iterations] Only a benchmark has this.
 * @property {import("./measurements.js").RepetitionTimes} [times]
 * @property {string} [messages] The texts of all attempts in which the search box looks.
 * @property {string[]} [rules] The rule of each finding, in any attempt.
 * @property {number[]} [moreFindings] The attempts that add findings to those of the shown one.
 * @property {Attempt} [base] The attempt in the run with which this one is compared.
 * @property {{direction: string, text: string, key?: string, kernel?: string, lines?: import("./measurements.js").NotedLine[]}[]} [changes]
 * @property {import("./measurements.js").JudgedFigure[]} [judged]
 * @property {import("./measurements.js").MeasuredLaunch[]} [measured]
 */
/**
 * @typedef {object} Index
 * @property {string[]} gpus
 * @property {string[]} problems
 * @property {string[]} notes
 * @property {{verdict: string, notes: string[]} | null} comparison
 * @property {import("./measurements.js").Coverage | null} coverage
 * @property {string[]} adviceRules The rules whose findings are only hints about speed.
 * @property {KernelMetric[]} kernelMetrics The metrics that the page shows.
 * @property {string[]} kernels The name of every kernel.
 * @property {string[]} kernelLabels The label of each of those kernels.
 * @property {Case[]} cases
 */
/** @typedef {{file?: string, line?: number}} SourcePlace */
/** @typedef {{name: string, count: number, total_ns: number, max_ns: number}} ApiRow */
/** @typedef {{name: string} & Record<string, any>} KernelRow It holds each metric under its name. */
/** @typedef {SourcePlace & {rule: string, message: string, details?: string[], kernel?: string, launch?: number, confirmed?: boolean}} Finding */
/** @typedef {SourcePlace & {number: number, kernel: string, grid: number[], block: number[], cluster?: number[], refused: boolean, called_from?: string}} LaunchNote */
/**
 * @typedef {object} Result The members of result.json that the page uses.
 * @property {string} status
 * @property {string} rerun
 * @property {string | null} trace
 * @property {string} file
 * @property {number} line
 * @property {number} duration_ns
 * @property {string[]} gpus
 * @property {{host: string}} origin
 * @property {{environment: Record<string, string | undefined>}} invocation
 * @property {{complete: boolean, totals_exact: boolean, reason: string, notes: string[]}} capture
 * @property {Record<string, number>} totals
 * @property {SourcePlace & {error: string, kernel: string | null, candidates?: string[], host_stack?: string[], device_callers?: string[]} & Record<string, any>} [fault]
 * @property {(SourcePlace & {message: string, launches_before: number})[]} failures
 * @property {Finding[]} findings
 * @property {{file: string, first_line: number, lines: string[]}[]} sources
 * @property {LaunchNote[]} last_launches
 * @property {KernelRow[]} kernels
 * @property {ApiRow[]} api
 * @property {{iterations: number}} [benchmark]
 * @property {{id?: string, program?: string, tree?: string, source?: string, commit?: string}} [build]
 * @property {string} [driver]
 */
/**
 * @typedef {object} Details
 * @property {string} debug
 * @property {string} triage
 * @property {string} rerun_from_build It is to be run at the top of the build tree, and is empty if none is known.
 * @property {{root: string, debug: string, triage: string}} in_place The absolute artifact folder, and the commands with absolute paths.
 * @property {boolean} is_setup
 * @property {boolean} has_device_records
 * @property {[name: string, label: string][]} labels
 * @property {import("./measurements.js").CostlyKernel[]} costly
 * @property {Result} result
 */

/** @type {Index} */
export const index = JSON.parse(document.getElementById("index")?.textContent ?? "");

/** The kernel metrics that can be summarised over several cases or iterations. */
export const aggregatedMetrics = index.kernelMetrics.filter(
  ({ aggregate }) => aggregate !== "none",
);

/** @param {string} rule */
export const isAdvice = (rule) => index.adviceRules.includes(rule);

/** @param {string} status */
export const wentWrong = (status) => status !== "passed" && status !== "skipped";

/**
 * Gives the address of a view, which main.js resolves. Empty parameters are left out.
 * @param {string} view
 * @param {Record<string, string | number>} parameters
 */
export function linkTo(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#${view}${query && "?"}${query}`;
}

/**
 * Links to a case by its name, so that the link also works in the report of the next run.
 * @param {Case} each
 * @param {Record<string, string | number>} more
 */
export const caseLink = (each, more = {}, view = "case") =>
  linkTo(view, { name: each.name, program: each.program, place: each.place, ...more });

/**
 * Gives the function that links to a launch in an attempt's timeline, if the page has its trace.
 * @param {Case} each
 * @param {number} position Which of the case's attempts it is.
 * @returns {import("./explanation.js").LaunchLinker | undefined}
 */
export function launchLinker(each, position) {
  if (!each.attempts[position].trace) return undefined;
  return (launch) => caseLink(each, { attempt: position + 1, launch });
}

/**
 * Finds the case that an address names. A parameter that is missing matches any value. A case may
 * have moved to another shard since the link was made, so the place that is most alike will do.
 * @param {URLSearchParams} query
 */
export function caseFor(query) {
  const named = index.cases.filter(
    (each) =>
      (query.get("name") ?? each.name) === each.name &&
      (query.get("program") ?? each.program) === each.program,
  );
  if (named.length === 0) throw new Error(`this report has no case named ${query.get("name")}`);
  const place = query.get("place") ?? "";
  const likeness = (/** @type {Case} */ each) =>
    each.place === place
      ? Infinity
      : each.place.split(", ").filter((part) => place.split(", ").includes(part)).length;
  return named.reduce((best, each) => (likeness(each) > likeness(best) ? each : best));
}

/** @param {Case} each */
export const titleOf = (each) => (each.place ? `${each.name} (${each.place})` : each.name);

/** @param {number} block */
export function packedBlock(block) {
  const binary = atob(document.getElementById(`block-${block}`)?.textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = binary.charCodeAt(i);
  return new Blob([bytes]);
}

/** @param {number} block */
export const unpackedStream = (block) =>
  packedBlock(block).stream().pipeThrough(new DecompressionStream("gzip"));

/**
 * The latest block is kept, because the details and the trace of a case are mostly in the same one.
 * @type {{block: number, bytes: Promise<ArrayBuffer>} | undefined}
 */
let lastUnpacked;

/** @param {BlockRange} range */
export async function bytesAt([block, offset, size]) {
  if (lastUnpacked?.block !== block)
    lastUnpacked = { block, bytes: new Response(unpackedStream(block)).arrayBuffer() };
  return (await lastUnpacked.bytes).slice(offset, offset + size);
}

/**
 * @param {Attempt} attempt
 * @returns {Promise<Details>}
 */
export const detailsOf = async (attempt) =>
  JSON.parse(new TextDecoder().decode(await bytesAt(attempt.details)));
