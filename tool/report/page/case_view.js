// The view of one case: one attempt with its evidence, timeline, totals and tables.
import { caseBadges, changeLines } from "./case_list.js";
import { card, commandLine, figureRow, h, whenReady, pill } from "./dom.js";
import { failureEvidence, findingList } from "./evidence.js";
import { bytesText, counted, countText, dateText, durationText, textForUnit } from "./format.js";
import { kernelLink, labellerFor } from "./kernel_labels.js";
import { costlyLinesCard } from "./measurements.js";
import { caseFor, caseLink, detailsOf, index, launchLinker, titleOf, wentWrong } from "./model.js";
import { measuredLaunchCards } from "./roofline_view.js";
import { numberColumn, table } from "./table.js";
import { timelineCard } from "./timeline.js";

const mostAttemptLinks = 40;

/**
 * The members of a result's totals that the page shows.
 * @type {[label: string, member: string, text: (value: number) => string][]}
 */
const totalsShown = [
  ["GPU busy", "gpu_ns", durationText],
  ["Kernels", "kernels", countText],
  ["Synchronisations", "syncs", countText],
  ["Copies", "copies", countText],
  ["Copied", "copied_bytes", bytesText],
  ["Peak memory", "peak_device_bytes", bytesText],
];

/**
 * Gives the totals that all of the attempts have measured.
 * @param {import("./model.js").Details[]} attempts
 */
export const totalsOf = (attempts) =>
  totalsShown.filter(
    ([, member]) =>
      ["kernels", "syncs"].includes(member) || attempts.every((each) => each.has_device_records),
  );

/**
 * @param {import("./kernel_labels.js").Labeller} labelOf
 * @returns {import("./table.js").Column<import("./model.js").KernelRow>[]}
 */
const kernelRowColumns = (labelOf) => [
  {
    title: "Kernel",
    style: "wide",
    value: (row) => labelOf(row.name),
    cell: (row) => kernelLink(row.name, labelOf),
  },
  ...index.kernelMetrics.map(({ name, heading, unit }) => {
    const value = (/** @type {import("./model.js").KernelRow} */ row) => row[name] ?? 0;
    return numberColumn(heading, value, textForUnit[unit], name === "total_ns");
  }),
];

/** @type {import("./table.js").Column<import("./model.js").ApiRow>[]} */
const apiColumns = [
  {
    title: "Call",
    style: "wide",
    value: (row) => row.name,
    cell: (row) => h("span", "mono", row.name),
  },
  numberColumn("Count", (row) => row.count),
  numberColumn("Total", (row) => row.total_ns, durationText, true),
  numberColumn("Longest", (row) => row.max_ns, durationText),
];

/**
 * Picks the attempt to compare with: the first with another status, or else the first other one.
 * @param {import("./model.js").Case} each
 * @param {number} chosen
 */
function attemptToCompareWith({ attempts }, chosen) {
  const withOtherStatus = attempts.findIndex(({ status }) => status !== attempts[chosen].status);
  if (withOtherStatus >= 0) return withOtherStatus;
  return chosen === 0 ? 1 : 0;
}

/**
 * Links to the case's other attempts, which addresses and texts number from 1.
 * @param {import("./model.js").Case} each
 * @param {number} chosen
 */
function attemptLinks(each, chosen) {
  const first = Math.max(0, chosen - mostAttemptLinks / 2);
  const links = each.attempts.slice(first, first + mostAttemptLinks).map(({ status }, i) => {
    const href = caseLink(each, { attempt: first + i + 1 });
    return h(
      "a",
      { class: "button", href, "aria-current": first + i === chosen },
      `${first + i + 1} `,
      pill(status),
    );
  });
  const other = attemptToCompareWith(each, chosen);
  const compare = (/** @type {string | number} */ a, /** @type {string} */ text) =>
    h("a", { class: "button", href: caseLink(each, { a, b: chosen + 1 }, "compare") }, text);
  return [
    ...(links.length > 1
      ? [h("span", "dim", "Attempt"), ...links, compare(other + 1, `Compare with ${other + 1}`)]
      : []),
    each.base && compare("base", "Compare with the base"),
  ];
}

/** @param {import("./model.js").Details} details */
function commandsAndNotes({ result, is_setup: isSetup, triage, debug }) {
  if (!result.rerun) return null;
  const replay = wentWrong(result.status)
    ? commandLine("Triage", triage)
    : commandLine("Debug", debug);
  return h(
    "section",
    "card stack tight",
    commandLine("Rerun", result.rerun),
    !isSetup && replay,
    result.capture.notes.map((note) => h("p", "dim", `Note: ${note}.`)),
  );
}

/**
 * @param {import("./model.js").Case} each
 * @param {number} chosen The position of the attempt.
 * @param {number} launch The launch to select in the timeline, or 0.
 */
async function attemptSections(each, chosen, launch) {
  const attempt = each.attempts[chosen];
  const details = await detailsOf(attempt);
  const { result } = details;
  const labelOf = labellerFor(details);
  const failed = wentWrong(result.status);
  const about = [
    each.program,
    result.benchmark && `totals of ${counted(result.benchmark.iterations, "iteration")}`,
    result.gpus.join(", "),
    result.origin.host,
    dateText(attempt.started),
  ];
  /** @type {[string, string][]} */
  const totals = totalsOf([details]).map(([label, member, text]) => [
    label,
    text(result.totals[member]),
  ]);
  return [
    h("p", "dim", about.filter(Boolean).join(" · ")),
    each.changes && card("Against the base", changeLines(each, true)),
    failed && h("section", "card bad", failureEvidence(details, launchLinker(each, chosen))),
    !result.capture.complete &&
      !result.fault &&
      h("p", "notice", `The capture is incomplete: ${result.capture.reason}`),
    whenReady(timelineCard(attempt, each.name, { labelOf, launch })),
    figureRow([["Duration", durationText(result.duration_ns)], ...totals]),
    !failed &&
      result.findings.length > 0 &&
      card("Findings", h("div", "stack tight", findingList(result.findings, labelOf))),
    costlyLinesCard(details.costly, labelOf),
    ...(chosen === each.shown ? measuredLaunchCards([each]) : []),
    h(
      "div",
      "columns",
      result.kernels.length > 0 &&
        card("Kernels", table(result.kernels, kernelRowColumns(labelOf))),
      result.api.length > 0 && card("API calls", table(result.api, apiColumns)),
    ),
    commandsAndNotes(details),
  ];
}

/** @param {URLSearchParams} query */
export function caseView(query) {
  const each = caseFor(query);
  const asked = Number(query.get("attempt")) - 1;
  const chosen = each.attempts[asked] ? asked : each.shown;
  // This view shows a benchmark's whole totals and lists the findings, so those two badges go.
  const badges = caseBadges({ ...each, iterations: undefined, rules: undefined });
  return [
    h(
      "div",
      "row",
      pill(each.attempts[chosen].status),
      h("h1", {}, titleOf(each)),
      badges,
      h("span", "grow"),
      attemptLinks(each, chosen),
    ),
    whenReady(attemptSections(each, chosen, Number(query.get("launch")))),
  ];
}
