// Kernels across the suite, and the cases that launch one.
import { caseColumns } from "./case_list.js";
import { card, figures, h } from "./dom.js";
import { bytesText, countText, durationText, shortKernel } from "./format.js";
import { index, linkTo } from "./model.js";
import { matcher, numberColumn, remember, searchBox, table } from "./table.js";

/** @typedef {{each: import("./model.js").Case, count: number, ns: number}} KernelUser */
/** @typedef {{name: string, count: number, ns: number, registers: number, local: number, users: KernelUser[]}} SuiteKernel */

/** A benchmark counts with one iteration, or its thousands would drown the tests. */
function suiteKernels() {
  /** @type {SuiteKernel[]} */
  const kernels = index.kernels.map((name) => ({
    name,
    count: 0,
    ns: 0,
    registers: 0,
    local: 0,
    users: [],
  }));
  for (const each of index.cases) {
    for (const [number, count, ns, registers, local] of each.uses) {
      const kernel = kernels[number];
      const user = { each, count: count / (each.iterations || 1), ns: ns / (each.iterations || 1) };
      kernel.count += user.count;
      kernel.ns += user.ns;
      kernel.registers = Math.max(kernel.registers, registers);
      kernel.local = Math.max(kernel.local, local);
      kernel.users.push(user);
    }
  }
  return kernels;
}

/** @param {URLSearchParams} query */
export function kernelListView(query) {
  const kernels = suiteKernels();
  const total = kernels.reduce((sum, kernel) => sum + kernel.ns, 0) || 1;
  /** @type {import("./table.js").Column<SuiteKernel>[]} */
  const columns = [
    {
      title: "Kernel",
      style: "wide",
      value: ({ name }) => name,
      cell: ({ name }) =>
        h("a", { class: "mono", title: name, href: linkTo("kernel", { name }) }, shortKernel(name)),
    },
    numberColumn("Total", ({ ns }) => ns, durationText, true),
    numberColumn(
      "Share",
      ({ ns }) => ns / total,
      (share) => `${(share * 100).toFixed(1)}%`,
    ),
    numberColumn("Launches", ({ count }) => count),
    numberColumn("Mean", ({ ns, count }) => ns / count, durationText),
    numberColumn("Cases", ({ users }) => users.length),
    numberColumn("Registers", ({ registers }) => registers),
    numberColumn("Local memory", ({ local }) => local, bytesText),
  ];
  const results = h("div");
  const update = () => {
    const matches = matcher(query);
    const rows = kernels.filter(({ name }) => matches(name));
    const sorted = table(rows, columns, query.get("sort") ?? "-Total", (order) =>
      remember(query, "sort", order),
    );
    results.replaceChildren(rows.length > 0 ? sorted : h("p", "dim", "No kernel matches."));
  };
  update();
  return [
    h(
      "section",
      "card stack tight",
      h("div", "row", searchBox(query, "Search kernels", update)),
      results,
    ),
    index.cases.some((each) => each.iterations) &&
      h("p", "dim", "Each benchmark counts with one iteration."),
  ];
}

/** @param {URLSearchParams} query */
export function kernelView(query) {
  const kernel = suiteKernels().find(({ name }) => name === query.get("name"));
  if (!kernel) throw new Error(`this report has no kernel named ${query.get("name")}`);
  /** @type {import("./table.js").Column<KernelUser>[]} */
  const columns = [
    ...caseColumns.slice(0, 2).map((column) => ({
      ...column,
      value: (/** @type {KernelUser} */ { each }) => column.value(each),
      cell: (/** @type {KernelUser} */ { each }) => column.cell(each),
    })),
    numberColumn("Launches", ({ count }) => count),
    numberColumn("Mean", ({ ns, count }) => ns / count, durationText),
    numberColumn("Total", ({ ns }) => ns, durationText, true),
  ];
  return [
    h("h1", {}, shortKernel(kernel.name)),
    h("p", "mono dim", kernel.name),
    figures([
      ["Total", durationText(kernel.ns)],
      ["Launches", countText(kernel.count)],
      ["Registers", countText(kernel.registers)],
      ["Local memory", bytesText(kernel.local)],
    ]),
    card("Launched by", table(kernel.users, columns, "-Total")),
  ];
}
