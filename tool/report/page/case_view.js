// The view of one case: one attempt with its evidence, timeline, totals and tables.
import { caseBadges, changeLines } from "./case_list.js";
import { isDebuggable, replayLine, rerunLine } from "./commands.js";
import { card, figureRow, h, whenReady, pill } from "./dom.js";
import { failureEvidence, findingList, noteList, wasShaken } from "./evidence.js";
import { isLowerBound, measuredTotal, totalsShown } from "./figures.js";
import { counted, dateText, durationText, textForUnit } from "./format.js";
import { kernelLink, labellerFor } from "./kernel_labels.js";
import { costlyLinesCard } from "./measurements.js";
import { caseFor, caseLink, detailsOf, index, isAdvice } from "./model.js";
import { launchLinker, titleOf, wentWrong } from "./model.js";
import { measuredLaunchCards } from "./roofline_view.js";
import { numberColumn, table, withLowerBounds } from "./table.js";
import { timelineCard } from "./timeline_card.js";

const mostAttemptLinks = 40;

/**
 * Gives the duration and the totals, without those that were not measured.
 * @param {import("./model.js").Details} details
 */
function measuredFigures(details) {
  const { result } = details;
  /** @type {[string, string][]} */
  const figures = result.duration_ns ? [["Duration", durationText(result.duration_ns)]] : [];
  for (const [label, member, text] of totalsShown) {
    const value = measuredTotal(details, member);
    if (value !== null)
      figures.push([label, (isLowerBound(result, member) ? "≥ " : "") + text(value)]);
  }
  return figures.length > 0 && figureRow(figures);
}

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
    const column = numberColumn(heading, value, textForUnit[unit], name === "total_ns");
    return name === "total_ns" ? withLowerBounds(column, (row) => row.timed < row.count) : column;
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
 * Picks the attempt to compare with: the first that passed if the chosen one did not, the first
 * that went wrong if it did, or else the first other one.
 * @param {import("./model.js").Case} each
 * @param {number} chosen
 */
function attemptToCompareWith({ attempts }, chosen) {
  const passed = attempts[chosen].status === "passed";
  const found = [
    attempts.findIndex(({ status }) => (passed ? wentWrong(status) : status === "passed")),
    attempts.findIndex(({ status }) => status !== attempts[chosen].status),
  ].find((position) => position >= 0);
  if (found !== undefined) return found;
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
function commandsAndNotes(details) {
  const { result } = details;
  if (!result.rerun) return null;
  const replay = wentWrong(result.status)
    ? !details.is_setup && replayLine(details, "triage")
    : isDebuggable(details) && replayLine(details, "debug");
  return h(
    "section",
    "card stack tight",
    rerunLine(details),
    replay,
    !(wentWrong(result.status) && wasShaken(result)) && noteList(result),
  );
}

/**
 * Links to the attempts that have findings which the shown one lacks.
 * @param {import("./model.js").Case} each
 * @param {number} chosen
 */
function findingsElsewhere(each, chosen) {
  const others = chosen === each.shown ? (each.moreFindings ?? []).slice(0, mostAttemptLinks) : [];
  const links = others.flatMap((position, i) => [
    i > 0 && ", ",
    h("a", { href: caseLink(each, { attempt: position + 1 }) }, `attempt ${position + 1}`),
  ]);
  return others.length > 0 && h("p", "notice", "There are other findings in ", links, ".");
}

/**
 * Says so if the address names a place that this report does not have for the case.
 * @param {import("./model.js").Case} each
 * @param {URLSearchParams} query
 */
export function movedNotice(each, query) {
  const place = query.get("place") ?? each.place;
  const text = `The link names (${place}), which this report lacks. This case has the same name.`;
  return place !== each.place && h("p", "notice", text);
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
    result.build?.commit && `commit ${result.build.commit.slice(0, 12)}`,
    result.benchmark &&
      (result.benchmark.iterations > 0
        ? `totals of ${counted(result.benchmark.iterations, "iteration")}`
        : "totals of a loop that did not finish"),
    result.gpus.join(", "),
    result.driver && `driver ${result.driver}`,
    result.origin.host,
    dateText(attempt.started),
  ];
  /** @type {(heading: string, advice: boolean) => import("./dom.js").Child} */
  const findingCard = (heading, advice) => {
    const findings = result.findings.filter(({ rule }) => isAdvice(rule) === advice);
    return (
      findings.length > 0 && card(heading, h("div", "stack tight", findingList(findings, labelOf)))
    );
  };
  return [
    h("p", "dim", about.filter(Boolean).join(" · ")),
    each.changes && card("Against the base", changeLines(each, true)),
    failed && h("section", "card bad", failureEvidence(details, launchLinker(each, chosen))),
    !result.capture.complete &&
      h(
        "p",
        result.fault ? "dim" : "notice",
        `The capture is incomplete: ${result.capture.reason}`,
      ),
    !failed && findingCard("Findings", false),
    findingsElsewhere(each, chosen),
    whenReady(timelineCard(attempt, each.name, { labelOf, launch, fault: result.fault })),
    measuredFigures(details),
    findingCard("Advice", true),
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
    movedNotice(each, query),
    whenReady(attemptSections(each, chosen, Number(query.get("launch")))),
  ];
}
