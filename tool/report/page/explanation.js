// Shows where a wrong result came from: the element, its writer and the kernel's source.
import { h } from "./dom.js";
import { isAdvice } from "./model.js";
import { sourceAt } from "./source.js";

/** @typedef {(launch: number) => string} LaunchLinker Gives the address of a launch in the timeline. */

/**
 * The rules are those of is_explanation in tool/analysis/findings.cpp.
 * @param {import("./model.js").Finding} finding
 */
export const isExplanation = ({ rule, confirmed }) =>
  ["wrong-value", "never-written", "first-difference"].includes(rule) ||
  (confirmed === true &&
    ["out-of-bounds", "use-after-free", "race", "uninitialized-read"].includes(rule));

/**
 * Labels a rule, in the colour of a warning unless it is only advice.
 * @param {Pick<import("./model.js").Finding, "rule" | "confirmed">} finding
 */
export const rulePill = ({ rule, confirmed }) =>
  h(
    "span",
    isAdvice(rule) ? "pill" : "pill problem",
    confirmed === false ? `${rule} (unconfirmed)` : rule,
  );

/** @param {import("./model.js").Finding} finding */
export const detailLines = ({ details = [] }) => details.map((line) => h("p", "mono", line));

/**
 * @param {number} launch
 * @param {string} href
 */
export function launchButton(launch, href) {
  // Following a link to the present address would do nothing.
  const click = () => {
    if (location.hash !== href) return;
    dispatchEvent(new HashChangeEvent("hashchange", { oldURL: location.href }));
  };
  return h(
    "div",
    "row",
    h("a", { class: "button", href, click }, `Show launch ${launch} in the timeline`),
  );
}

/**
 * @param {import("./model.js").Result} result
 * @param {LaunchLinker} [linkToLaunch]
 */
export function explanations(result, linkToLaunch) {
  return result.findings.filter(isExplanation).map((finding) => {
    const { message, launch } = finding;
    const text = h(
      "div",
      "stack tight",
      h("p", {}, rulePill(finding), " ", h("b", {}, message)),
      detailLines(finding),
      !!launch && linkToLaunch && launchButton(launch, linkToLaunch(launch)),
    );
    return h("div", "columns explanation", text, sourceAt(result, finding));
  });
}
