import { caseColumns, perRun } from "./case_list.js";
import { card, h } from "./dom.js";
import { caseLink, index, titleOf } from "./model.js";
import { plot } from "./plot.js";
import { table } from "./table.js";

/**
 * "Sort/n:1024/4/threads:2" is the family "Sort" with the arguments 1024, 4 and 2.
 * @param {import("./model.js").Case} each
 */
function parseName(each) {
  const [first, ...pieces] = each.name
    .split("/")
    .filter((piece) => !/^(iterations|repeats|min_time|min_warmup_time):/.test(piece));
  const isArgument = (/** @type {string} */ piece) => /^([^:]*:)?-?\d+$/.test(piece);
  const given = pieces.filter(isArgument);
  return {
    each,
    family: [first, ...pieces.filter((piece) => !isArgument(piece))].join("/"),
    given,
    values: given.map((piece) => Number(piece.split(":").pop())),
  };
}

/**
 * Against the argument that takes the most values. The others tell the series apart.
 * @param {ReturnType<typeof parseName>[]} members
 */
function familyPlot(members) {
  const counts = members[0].values.map(
    (_, i) => new Set(members.map(({ values }) => values[i])).size,
  );
  const along = counts.indexOf(Math.max(...counts));
  if (!(counts[along] > 1)) return null;
  /** @type {Map<string, import("./plot.js").Point[]>} */
  const series = new Map();
  for (const { each, given, values } of members) {
    const name = [given.filter((_, i) => i !== along).join("/"), each.place]
      .filter(Boolean)
      .join(", ");
    if (!series.has(name)) series.set(name, []);
    series.get(name)?.push({
      x: values[along],
      y: perRun("gpuNs")(each),
      href: caseLink(each),
      name: titleOf(each),
    });
  }
  const argument = /^(.*):/.exec(members[0].given[along])?.[1] ?? "the argument";
  return card(
    members[0].family,
    h("p", "dim", `GPU time for an iteration, against ${argument}`),
    plot(series),
  );
}

export function benchmarkView() {
  const benchmarks = index.cases.filter((each) => each.iterations !== undefined);
  /** @type {Map<string, ReturnType<typeof parseName>[]>} */
  const families = new Map();
  for (const member of benchmarks.filter((each) => each.iterations && each.gpuNs).map(parseName)) {
    const key = `${member.each.program} ${member.family} ${member.values.length}`;
    (families.get(key) ?? families.set(key, []).get(key))?.push(member);
  }
  // The capture pass slows the host, so its durations would mislead.
  const columns = caseColumns.filter(({ title }) => title !== "Duration");
  return [
    h("div", "columns plots", [...families.values()].map(familyPlot)),
    h("section", "card", table(benchmarks, columns, "Case")),
  ];
}
