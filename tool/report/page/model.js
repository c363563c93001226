// The data that html.cpp and html_payload.cpp put into the page.

/** @typedef {[block: number, offset: number, size: number]} Place No size means the whole block. */
/** @typedef {{status: string, started: number, details: Place, trace: Place | null, noTrace: string}} Attempt */
/** @typedef {[kernel: number, count: number, ns: number, registers: number, localBytes: number]} Use */
/**
 * @typedef {object} Case The figures are those of the attempt that is shown.
 * @property {string} program
 * @property {string} name
 * @property {string} place
 * @property {string} status
 * @property {number} ns
 * @property {number} gpuNs
 * @property {number} kernels
 * @property {number} syncs
 * @property {number} copied
 * @property {number} peak
 * @property {Use[]} uses
 * @property {number} shown
 * @property {Attempt[]} attempts
 * @property {string} [cause] Only if it went wrong.
 * @property {boolean} [setup]
 * @property {boolean} [earlier]
 * @property {boolean} [incomplete]
 * @property {number} [iterations] Only for a benchmark.
 * @property {string[]} [rules]
 * @property {Attempt} [base]
 * @property {{direction: string, text: string}[]} [changes]
 */
/**
 * @typedef {object} Index
 * @property {string[]} gpus
 * @property {string[]} problems
 * @property {string[]} notes
 * @property {{verdict: string, notes: string[]} | null} comparison
 * @property {string[]} kernels
 * @property {Case[]} cases
 */
/** @typedef {{file?: string, line?: number}} Placed */
/** @typedef {{name: string, count: number, total_ns: number, max_ns: number}} ApiRow */
/** @typedef {ApiRow & {median_ns: number, registers: number, shared_bytes: number, local_bytes: number}} KernelRow */
/**
 * @typedef {object} Result What is used of result.json.
 * @property {string} status
 * @property {string} rerun
 * @property {string | null} trace
 * @property {string} file
 * @property {number} line
 * @property {number} duration_ns
 * @property {string[]} gpus
 * @property {{host: string}} origin
 * @property {{complete: boolean, reason: string, notes: string[]}} capture
 * @property {Record<string, number>} totals
 * @property {Placed & {error: string, kernel: string | null, candidates?: string[], host_stack?: string[]} & Record<string, any>} [fault]
 * @property {(Placed & {message: string})[]} failures
 * @property {(Placed & {rule: string, message: string, kernel?: string})[]} findings
 * @property {{file: string, first_line: number, lines: string[]}[]} sources
 * @property {{number: number, kernel: string, grid: number[], block: number[], refused: boolean}[]} last_launches
 * @property {KernelRow[]} kernels
 * @property {ApiRow[]} api
 * @property {{iterations: number}} [benchmark]
 */
/** @typedef {{debug: string, triage: string, folder: string, is_setup: boolean, result: Result}} Details */

/** @type {Index} */
export const index = JSON.parse(document.getElementById("index")?.textContent ?? "");

/**
 * @param {string} view
 * @param {Record<string, string | number>} parameters
 */
export function linkTo(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#${view}${query && "?"}${query}`;
}

/**
 * By name, so that a link holds for the next run's report too.
 * @param {Case} each
 * @param {Record<string, string | number>} more
 */
export const caseLink = (each, more = {}, view = "case") =>
  linkTo(view, { name: each.name, program: each.program, place: each.place, ...more });

/** @param {URLSearchParams} query */
export function caseFor(query) {
  const keys = /** @type {const} */ (["name", "program", "place"]);
  const found = index.cases.find((each) =>
    keys.every((key) => (query.get(key) ?? each[key]) === each[key]),
  );
  if (!found) throw new Error(`this report has no case named ${query.get("name")}`);
  return found;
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

/** @type {{block: number, bytes: Promise<ArrayBuffer>} | undefined} */
let lastUnpacked;

/** @param {Place} place */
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
