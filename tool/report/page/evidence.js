// Shows why an attempt went wrong: its fault, its failed assertions and its findings.
import { isDebuggable, replayLine, rerunLine } from "./commands.js";
import { factList, h, inPortions } from "./dom.js";
import { detailLines, explanations, isExplanation, launchButton, rulePill } from "./explanation.js";
import { labellerFor } from "./kernel_labels.js";
import { isAdvice } from "./model.js";
import { sourceAt } from "./source.js";

/** @typedef {import("./model.js").Result} CaseResult */
/** @typedef {import("./kernel_labels.js").Labeller} Labeller */

/**
 * @param {CaseResult} result
 * @param {Labeller} labelOf
 * @param {import("./explanation.js").LaunchLinker} [linkToLaunch]
 */
function faultEvidence(result, labelOf, linkToLaunch) {
  const { fault } = result;
  if (!fault) return null;
  let whereItHangs = "not known whether on the host or on the device";
  if (fault.gpu_idle) whereItHangs = "on the host";
  else if (fault.kernel || fault.candidates?.length) whereItHangs = "on the device";
  const launch = fault.launch ? `, launch ${fault.launch}` : "";
  const address = fault.address ? ` at ${fault.address}` : "";
  const known = factList([
    fault.error === "hang" ? ["Hang", whereItHangs] : ["Device fault", fault.error],
    ["Child process", fault.process],
    ["Guilty kernel", fault.kernel && labelOf(fault.kernel) + launch],
    [fault.kernel ? "Also unfinished" : "Candidates", fault.candidates?.map(labelOf).join("\n")],
    ["Called from", fault.device_callers?.join("\n")],
    [
      fault.error === "CUDA_ERROR_ASSERT" ? "Message" : "Access",
      fault.detail && fault.detail + address,
    ],
    ["Thread", fault.thread && `${fault.thread} in block ${fault.block}`],
    ["Memory", fault.nearest_allocation],
    ["Host call", fault.host_call],
    ["Host stack", fault.host_stack?.join("\n")],
    ["Replay", fault.replay],
  ]);
  // A child's launches have numbers of their own, which no address names.
  const button =
    !!fault.launch &&
    !fault.process &&
    linkToLaunch &&
    launchButton(fault.launch, linkToLaunch(fault.launch));
  return h("div", "columns", h("div", "stack tight", known, button), sourceAt(result, fault));
}

/**
 * @param {import("./model.js").LaunchNote} launch
 * @param {Labeller} labelOf
 */
function launchText(launch, labelOf) {
  const shape = (/** @type {number[]} */ size) => (size[1] * size[2] === 1 ? size[0] : `(${size})`);
  const fileName = (/** @type {string} */ path) => path.slice(path.lastIndexOf("/") + 1);
  let text = `${launch.number}  ${labelOf(launch.kernel)}`;
  if (launch.block[0]) text += ` <<<${shape(launch.grid)}, ${shape(launch.block)}>>>`;
  if (launch.cluster) text += ` in clusters of ${shape(launch.cluster)}`;
  if (launch.refused) text += ", refused";
  if (launch.file) text += `, at ${fileName(launch.file)}:${launch.line}`;
  if (launch.called_from) text += `, called from ${fileName(launch.called_from)}`;
  return text;
}

/**
 * @param {CaseResult} result
 * @param {Labeller} labelOf
 */
function lastLaunches(result, labelOf) {
  if (result.fault) return null; // The fault names its own suspects.
  const launches = result.last_launches;
  // A result of release 0.1.0 has the last launches of the case, wherever it failed.
  const cameBefore = launches.every(({ number }) => number <= result.failures[0].launches_before);
  const lines = launches.map((launch) => launchText(launch, labelOf));
  return factList([[cameBefore ? "Launches before" : "Last launches", lines.join("\n")]]);
}

/**
 * A crash or an exception has no place of its own, and then that of the case is the nearest known.
 * @param {CaseResult} result
 */
function placeOfCase({ fault, failures, file, line }) {
  if (!file || fault?.line || failures.some((each) => each.line)) return null;
  const place = h("span", "mono", line ? `${file}:${line}` : file);
  return h("p", "dim", "No line was recorded for this failure. The case starts at ", place, ".");
}

/** @param {CaseResult} result */
export const wasShaken = ({ invocation }) =>
  !["", "off", undefined].includes(invocation.environment.GPUHARNESS_SHAKE);

/** @param {CaseResult} result */
export const noteList = (result) =>
  result.capture.notes.map((note) => h("p", "dim", `Note: ${note}.`));

/**
 * The notes of a shaken failure say what the replays made of it.
 * @param {CaseResult} result
 */
function shakingEvidence(result) {
  if (!wasShaken(result)) return null;
  const { GPUHARNESS_SHAKE: kinds, GPUHARNESS_SEED: seed } = result.invocation.environment;
  return [
    factList([["Shaken with", seed ? `${kinds}, seed ${seed}` : kinds]]),
    ...noteList(result),
  ];
}

/**
 * @param {import("./model.js").Finding[]} findings
 * @param {Labeller} labelOf
 */
export function findingList(findings, labelOf) {
  return findings.map((finding) =>
    h(
      "div",
      "stack tight",
      h(
        "p",
        {},
        rulePill(finding),
        finding.kernel &&
          h("b", { class: "mono", title: finding.kernel }, ` ${labelOf(finding.kernel)}:`),
        ` ${finding.message} `,
        !!finding.line && h("span", "mono dim", `${finding.file}:${finding.line}`),
      ),
      detailLines(finding),
    ),
  );
}

/**
 * @param {import("./model.js").Details} details
 * @param {import("./explanation.js").LaunchLinker} [linkToLaunch]
 */
export function failureEvidence(details, linkToLaunch) {
  const { result } = details;
  const labelOf = labellerFor(details);
  // The failure that gpuharness adds for a device fault would only repeat the fault's evidence.
  const failures = result.failures.filter(
    (each) => each.file || !each.message.startsWith("the device faulted"),
  );
  const blocks = inPortions(failures, 10, "messages", (each) =>
    h("div", "columns", h("pre", "message", each.message.trim()), sourceAt(result, each)),
  );
  return h(
    "div",
    "stack tight evidence",
    explanations(result, linkToLaunch),
    faultEvidence(result, labelOf, linkToLaunch),
    blocks[0],
    placeOfCase(result),
    blocks.length > 0 && lastLaunches(result, labelOf),
    blocks.slice(1),
    shakingEvidence(result),
    findingList(
      result.findings.filter((each) => !isExplanation(each) && !isAdvice(each.rule)),
      labelOf,
    ),
    isDebuggable(details) ? replayLine(details, "debug") : rerunLine(details),
  );
}
