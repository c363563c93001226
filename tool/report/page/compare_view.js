// The view of two attempts at one case, side by side.
import { changeLines } from "./case_list.js";
import { movedNotice } from "./case_view.js";
import { comparisonTables } from "./compare_table.js";
import { card, h, whenReady, pill } from "./dom.js";
import { failureEvidence } from "./evidence.js";
import { dateText } from "./format.js";
import { labellerFor } from "./kernel_labels.js";
import { caseFor, caseLink, detailsOf, launchLinker, titleOf, wentWrong } from "./model.js";
import { timelineCard } from "./timeline_card.js";

/** @typedef {{label: string, attempt: import("./model.js").Attempt}} Side */

/**
 * @param {import("./model.js").Case} each
 * @param {Side[]} sides
 */
async function comparisonSections(each, sides) {
  const details = [await detailsOf(sides[0].attempt), await detailsOf(sides[1].attempt)];
  const labelOf = labellerFor({ labels: details.flatMap(({ labels }) => labels) });
  const tables = comparisonTables(each, details, {
    titles: sides.map(({ label }) => label),
    againstBase: sides[0].attempt === each.base,
    labelOf,
  });
  const linkerOf = (/** @type {import("./model.js").Attempt} */ attempt) =>
    attempt === each.base ? undefined : launchLinker(each, each.attempts.indexOf(attempt));
  const halves = sides.map(({ label, attempt }, i) =>
    h(
      "div",
      "stack",
      h(
        "div",
        "row",
        h("h2", {}, label),
        pill(attempt.status),
        h("span", "dim", [dateText(attempt.started), ...details[i].result.gpus].join(" · ")),
      ),
      whenReady(
        timelineCard(attempt, each.name, {
          labelOf: labellerFor(details[i]),
          heading: "",
          fault: details[i].result.fault,
        }),
      ),
      wentWrong(attempt.status) &&
        h("section", "card bad", failureEvidence(details[i], linkerOf(attempt))),
    ),
  );
  return [...tables, h("div", "columns", halves)];
}

/**
 * @param {import("./model.js").Case} each
 * @param {string} key It is "base", or the number of an attempt, counted from 1.
 * @returns {Side}
 */
function sideFor(each, key) {
  const attempt = key === "base" ? each.base : each.attempts[Number(key) - 1];
  if (!attempt) throw new Error(`${each.name} has no attempt ${key}`);
  if (key === "base") return { label: "Base", attempt };
  return { label: each.attempts.length > 1 ? `Attempt ${key}` : "New", attempt };
}

/** @param {URLSearchParams} query */
export function compareView(query) {
  const each = caseFor(query);
  const keys = [query.get("a") ?? "base", query.get("b") ?? String(each.shown + 1)];
  const sides = keys.map((key) => sideFor(each, key));
  return [
    h("h1", {}, h("a", { href: caseLink(each) }, titleOf(each))),
    movedNotice(each, query),
    each.changes &&
      sides[0].attempt === each.base &&
      card("Against the base", changeLines(each, true)),
    whenReady(comparisonSections(each, sides)),
  ];
}
