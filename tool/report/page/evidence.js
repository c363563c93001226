// Shows why an attempt went wrong: its fault, its failed assertions and its findings.
import { commandLine, factList, h, pill } from "./dom.js";
import { shortKernel } from "./format.js";

/** @typedef {import("./model.js").Result} CaseResult */

/**
 * Shows a source location, with the lines around it if the result has them.
 * @param {CaseResult} result
 * @param {import("./model.js").SourcePlace} place
 */
function sourceAt(result, { file, line }) {
  if (!file || !line) return null;
  const excerpt = result.sources.find(
    (each) =>
      each.file === file && line >= each.first_line && line < each.first_line + each.lines.length,
  );
  const lines = excerpt?.lines.map((text, i) => {
    const number = excerpt.first_line + i;
    return h("div", number === line ? "guilty" : "", h("span", {}, String(number)), text);
  });
  return h("div", "source", h("div", {}, `${file}:${line}`), lines);
}

/** @param {CaseResult} result */
function faultEvidence(result) {
  const { fault } = result;
  if (!fault) return null;
  const whereItHangs = fault.gpu_idle ? "on the host" : "on the device";
  const launch = fault.launch ? `, launch ${fault.launch}` : "";
  const address = fault.address ? ` at ${fault.address}` : "";
  const known = factList([
    fault.error === "hang" ? ["Hang", whereItHangs] : ["Device fault", fault.error],
    ["Guilty kernel", fault.kernel && fault.kernel + launch],
    [fault.kernel ? "Also unfinished" : "Candidates", fault.candidates?.join("\n")],
    ["Called from", fault.device_callers?.join("\n")],
    ["Access", fault.detail && fault.detail + address],
    ["Thread", fault.thread && `${fault.thread} in block ${fault.block}`],
    ["Memory", fault.nearest_allocation],
    ["Host call", fault.host_call],
    ["Host stack", fault.host_stack?.join("\n")],
    ["Replay", fault.replay],
  ]);
  return h("div", "columns", known, sourceAt(result, fault));
}

/** @param {CaseResult} result */
function lastLaunches(result) {
  if (result.fault) return null; // The fault names its own suspects.
  const shape = (/** @type {number[]} */ size) => (size[1] * size[2] === 1 ? size[0] : `(${size})`);
  const lines = result.last_launches.slice(-3).map(({ number, kernel, grid, block, refused }) => {
    const line = `${number}  ${shortKernel(kernel)}<<<${shape(grid)}, ${shape(block)}>>>`;
    return refused ? `${line}, refused` : line;
  });
  return factList([["Last launches", lines.join("\n")]]);
}

/** @param {CaseResult} result */
export function findingList(result) {
  return result.findings.map((finding) =>
    h(
      "div",
      "stack tight",
      h(
        "p",
        {},
        pill(finding.confirmed === false ? `${finding.rule} (unconfirmed)` : finding.rule),
        finding.kernel &&
          h("b", { class: "mono", title: finding.kernel }, ` ${shortKernel(finding.kernel)}:`),
        ` ${finding.message} `,
        !!finding.line && h("span", "mono dim", `${finding.file}:${finding.line}`),
      ),
    ),
  );
}

/** @param {import("./model.js").Details} details */
export function failureEvidence(details) {
  const { result } = details;
  // The failure that gpuharness adds for a device fault would only repeat the fault's evidence.
  const failures = result.failures.filter(
    (each) => each.file || !each.message.startsWith("the device faulted"),
  );
  const blocks = failures.slice(0, 10).map((each, i) => {
    const message = h("pre", "message", each.message.trim());
    return h(
      "div",
      "columns",
      h("div", "stack tight", message, i === 0 && lastLaunches(result)),
      sourceAt(result, each),
    );
  });
  const replayable = !details.is_setup && result.totals.launches > 0;
  const rerun = result.rerun !== "" && commandLine("Rerun", result.rerun);
  return h(
    "div",
    "stack tight evidence",
    faultEvidence(result),
    blocks,
    failures.length > blocks.length &&
      h("p", "dim", `And ${failures.length - blocks.length} more failures.`),
    findingList(result),
    replayable ? commandLine("Debug", details.debug) : rerun,
  );
}
