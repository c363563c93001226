// The view of the benchmarks: a plot for each family of them, and a table of all.
import { caseColumns, perIteration } from "./case_list.js";
import { card, h } from "./dom.js";
import { caseLink, index, titleOf } from "./model.js";
import { plot } from "./plot.js";
import { table } from "./table.js";

/**
 * Splits a benchmark's name. "Sort/n:1024/4/threads:2" has the family "Sort", the argument texts
 * "n:1024", "4" and "threads:2", and the values 1024, 4 and 2.
 * @param {import("./model.js").Case} each
 */
function parseBenchmarkName(each) {
  const [first, ...pieces] = each.name
    .split("/")
    .filter((piece) => !/^(iterations|repeats|min_time|min_warmup_time):/.test(piece));
  const isArgument = (/** @type {string} */ piece) => /^([^:]*:)?-?\d+$/.test(piece);
  const argumentTexts = pieces.filter(isArgument);
  return {
    each,
    family: [first, ...pieces.filter((piece) => !isArgument(piece))].join("/"),
    argumentTexts,
    values: argumentTexts.map((piece) => Number(piece.split(":").pop())),
  };
}

/**
 * Plots the GPU time against the argument that takes the most values, with one series for each
 * combination of the other arguments. A family in which no argument varies gets no plot.
 * @param {ReturnType<typeof parseBenchmarkName>[]} members
 */
function familyPlot(members) {
  const distinctValues = members[0].values.map(
    (_, i) => new Set(members.map(({ values }) => values[i])).size,
  );
  const plotted = distinctValues.indexOf(Math.max(...distinctValues));
  if (!(distinctValues[plotted] > 1)) return null;
  /** @type {Map<string, import("./plot.js").Point[]>} */
  const series = new Map();
  for (const { each, argumentTexts, values } of members) {
    const name = [argumentTexts.filter((_, i) => i !== plotted).join("/"), each.place]
      .filter(Boolean)
      .join(", ");
    if (!series.has(name)) series.set(name, []);
    series.get(name)?.push({
      x: values[plotted],
      y: perIteration("gpuNs")(each),
      href: caseLink(each),
      name: titleOf(each),
    });
  }
  const argument = /^(.*):/.exec(members[0].argumentTexts[plotted])?.[1] ?? "the argument";
  return card(
    members[0].family,
    h("p", "dim", `GPU time for an iteration, against ${argument}`),
    plot(series),
  );
}

export function benchmarkView() {
  const benchmarks = index.cases.filter((each) => each.iterations !== undefined);
  /** @type {Map<string, ReturnType<typeof parseBenchmarkName>[]>} */
  const families = new Map();
  for (const member of benchmarks
    .filter((each) => each.iterations && each.gpuNs)
    .map(parseBenchmarkName)) {
    const key = `${member.each.program} ${member.family} ${member.values.length}`;
    if (!families.has(key)) families.set(key, []);
    families.get(key)?.push(member);
  }
  // The capture pass slows the host, so its durations would mislead.
  const columns = caseColumns.filter(({ title }) => title !== "Duration");
  return [
    h("div", "columns plots", [...families.values()].map(familyPlot)),
    h("section", "card", table(benchmarks, columns, "Case")),
  ];
}
