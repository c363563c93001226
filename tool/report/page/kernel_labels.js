// Looks up the short labels that tool/analysis/kernel_names.cpp has made for kernels.
import { h } from "./dom.js";
import { index, linkTo } from "./model.js";

/** @typedef {(name: string) => string} Labeller */

const suiteLabels = new Map(index.kernels.map((name, i) => [name, index.kernelLabels[i]]));

/**
 * Tells a kernel from all others in the report. A name that has no label is only cut.
 * @type {Labeller}
 */
export const suiteLabel = (name) =>
  suiteLabels.get(name) ?? (name.length > 140 ? `${name.slice(0, 139)}…` : name);

/** @param {string} label */
const idAtEndOf = (label) => label.match(/ #[0-9a-f]{6}$/)?.[0];

/**
 * Tells a kernel from the others of its attempt, as the console does. A trace has only the id of a
 * kernel with a huge name, at the end of a label of its own.
 * @param {Pick<import("./model.js").Details, "labels">} details
 * @returns {Labeller}
 */
export function labellerFor({ labels }) {
  const byName = new Map(labels);
  const byId = new Map(labels.map(([, label]) => [idAtEndOf(label) ?? "", label]));
  return (name) => byName.get(name) ?? byId.get(idAtEndOf(name) ?? "none") ?? suiteLabel(name);
}

/**
 * A kernel gets no link if the suite's list lacks it, which holds only those of the shown attempts.
 * @param {string} name
 * @param {Labeller} labelOf
 */
export function kernelLink(name, labelOf = suiteLabel) {
  const href = suiteLabels.has(name) && linkTo("kernel", { name });
  return h("a", { class: "mono", title: name, href }, labelOf(name));
}
