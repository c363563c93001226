// The view of the benchmarks: a plot for each family of them, and a table of all.
import { caseColumns, severalPrograms } from "./case_list.js";
import { card, h } from "./dom.js";
import { counted, durationText } from "./format.js";
import { caseLink, index, titleOf } from "./model.js";
import { plot } from "./plot.js";
import { table } from "./table.js";

/**
 * Splits a benchmark's name. "Sort/n:1024/4/threads:2" has the family "Sort", the argument texts
 * "n:1024", "4" and "threads:2", and the values 1024, 4 and 2.
 * @param {import("./model.js").Case} each
 */
function parseBenchmarkName(each) {
  const [first, ...all] = each.name.split("/");
  const isOption = (/** @type {string} */ piece) =>
    /^(iterations|repeats|min_time|min_warmup_time):/.test(piece);
  const pieces = all.filter((piece) => !isOption(piece));
  const isArgument = (/** @type {string} */ piece) => /^([^:]*:)?-?\d+$/.test(piece);
  const argumentTexts = pieces.filter(isArgument);
  return {
    each,
    family: [first, ...pieces.filter((piece) => !isArgument(piece))].join("/"),
    argumentTexts,
    options: all.filter(isOption),
    values: argumentTexts.map((piece) => Number(piece.split(":").pop())),
  };
}

/**
 * @param {import("./model.js").Case} each
 * @param {import("./measurements.js").RepetitionTimes} times
 */
function pointTitle(each, { count, least, median, most }) {
  const text = `${titleOf(each)}: ${durationText(median)}`;
  if (count === 1) return text;
  return `${text}, the median of ${count} repetitions from ${durationText(least)} to ${durationText(most)}`;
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
  /** @type {(member: (typeof members)[0], withOptions: boolean) => string} */
  const seriesName = ({ each, argumentTexts, options }, withOptions) => {
    const pieces = [
      ...argumentTexts.filter((_, i) => i !== plotted),
      ...(withOptions ? options : []),
    ];
    return [pieces.join("/"), each.place].filter(Boolean).join(", ");
  };
  // Options such as the iterations may follow the argument. They make series only if two
  // benchmarks would otherwise share a point of one line.
  const spots = new Set(
    members.map((member) => `${member.values[plotted]} ${seriesName(member, false)}`),
  );
  /** @type {Map<string, import("./plot.js").Point[]>} */
  const series = new Map();
  let leftOut = 0;
  for (const member of members) {
    const { each, values } = member;
    if (!each.times || each.status !== "passed") {
      ++leftOut;
      continue;
    }
    const name = seriesName(member, spots.size < members.length);
    if (!series.has(name)) series.set(name, []);
    series.get(name)?.push({
      x: values[plotted],
      y: each.times.median,
      spread: [each.times.least, each.times.most],
      href: caseLink(each),
      title: pointTitle(each, each.times),
    });
  }
  if (series.size === 0) return null;
  const [{ each: first, family, argumentTexts }] = members;
  const argument = /^(.*):/.exec(argumentTexts[plotted])?.[1] ?? "the argument";
  const repeated = members.some(({ each }) => (each.times?.count ?? 0) > 1);
  const spread = repeated ? ": the median and the range of the repetitions" : "";
  return card(
    severalPrograms ? `${family} in ${first.program}` : family,
    h("p", "dim", `GPU time for an iteration, against ${argument}${spread}`),
    plot(series),
    leftOut > 0 &&
      h(
        "p",
        "dim",
        `Not drawn: ${counted(leftOut, "benchmark")} that did not pass, or whose GPU time is not known.`,
      ),
  );
}

export function benchmarkView() {
  const benchmarks = index.cases.filter((each) => each.iterations !== undefined);
  /** @type {Map<string, ReturnType<typeof parseBenchmarkName>[]>} */
  const families = new Map();
  for (const member of benchmarks.map(parseBenchmarkName)) {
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
