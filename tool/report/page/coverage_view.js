// Two views: the coverage of each source file, and one file with the cost and coverage of its lines.
import { card, figureRow, h, whenReady } from "./dom.js";
import { countText } from "./format.js";
import { bytesAt, index, linkTo, titleOf } from "./model.js";
import { numberColumn, table } from "./table.js";

/** @typedef {import("./measurements.js").CoveredFile} CoveredFile */
/** @typedef {import("./measurements.js").CountedLine} CountedLine */

/**
 * Rounds down, so that 100% means every line.
 * @param {number} part
 * @param {number} whole
 */
const coveredText = (part, whole) =>
  `${(Math.floor((1000 * part) / (whole || 1)) / 10).toFixed(1)}%`;

/**
 * @param {number} part
 * @param {number} whole
 */
const partText = (part, whole) => (whole ? `${countText(part)} of ${countText(whole)}` : "–");

/** @param {CoveredFile[]} files */
function coverageFigures(files) {
  const sum = (/** @type {(file: CoveredFile) => number} */ of) =>
    files.reduce((total, file) => total + of(file), 0);
  const [run, lines] = [sum((file) => file.linesRun), sum((file) => file.lines)];
  return figureRow([
    ["Covered", coveredText(run, lines)],
    ["Lines run", partText(run, lines)],
    [
      "Kernels run",
      partText(
        sum((file) => file.kernelsRun),
        sum((file) => file.kernels),
      ),
    ],
    ["Instructions", countText(sum((file) => file.instructions))],
  ]);
}

export function coverageView() {
  if (!index.coverage) throw new Error("this run has no line counts");
  const { files, folder, warnings } = index.coverage;
  /** @type {import("./table.js").Column<CoveredFile>[]} */
  const columns = [
    {
      title: "File",
      style: "wide",
      value: ({ path }) => path,
      cell: ({ path }) =>
        h(
          "a",
          { class: "mono", href: linkTo("source", { file: path }) },
          path.slice(folder.length),
        ),
    },
    {
      title: "Covered",
      style: "number bar",
      value: (file) => file.linesRun / file.lines,
      cell: (file) => coveredText(file.linesRun, file.lines),
    },
    {
      title: "Lines run",
      style: "number",
      value: (file) => file.linesRun,
      cell: (file) => partText(file.linesRun, file.lines),
    },
    {
      title: "Kernels run",
      style: "number",
      value: (file) => file.kernelsRun,
      cell: (file) => partText(file.kernelsRun, file.kernels),
    },
    numberColumn("Instructions", (file) => file.instructions, countText, true),
  ];
  return [
    ...warnings.map((warning) => h("p", "notice", `${warning}.`)),
    files.length > 0 && coverageFigures(files),
    files.length > 0 && card(`Device code in ${folder}`, table(files, columns)),
  ];
}

/** @param {CountedLine} row */
function wasteNotes(row) {
  const excess = (
    /** @type {number} */ actual,
    /** @type {number} */ ideal,
    /** @type {string} */ noun,
  ) => ideal > 0 && actual >= 1.2 * ideal && `${(actual / ideal).toFixed(1)}× the ideal ${noun}`;
  return [
    excess(row.sectors, row.ideal_sectors, "sectors"),
    excess(row.wavefronts, row.ideal_wavefronts, "wavefronts"),
    row.divergent_branches > 0 && `${countText(row.divergent_branches)} warps split`,
    row.local_sectors > 0 && `${countText(row.local_sectors)} local sectors`,
  ].flatMap((note) => (note ? [h("span", "pill", note)] : []));
}

/**
 * Gives the notes on each line of a file that a comparison has found to have grown.
 * @param {string} path
 */
function growthByLine(path) {
  /** @type {Map<number, string[]>} */
  const notes = new Map();
  for (const each of index.cases) {
    for (const { file, line, about } of (each.changes ?? []).flatMap(({ lines }) => lines ?? [])) {
      if (file === path)
        notes.set(line, [...(notes.get(line) ?? []), `${titleOf(each)}: ${about}`]);
    }
  }
  return notes;
}

/**
 * @param {CountedLine | undefined} row
 * @param {number} costliest The most instructions that any line of the file has.
 */
function countCells(row, costliest) {
  const cell = (/** @type {string | false | undefined} */ text, extra = {}) =>
    h("td", { class: "number", ...extra }, text);
  const own = row && row.instructions > 0 ? row : undefined;
  const bar = own && {
    class: "number bar",
    style: `--share: ${(100 * own.instructions) / costliest}%`,
  };
  return [
    cell(row && (row.hits > 0 ? countText(row.hits) : "never")),
    cell(own && countText(own.instructions), bar),
    cell(row && row.with_inlined > row.instructions && countText(row.with_inlined)),
    cell(own && (own.threads / own.instructions).toFixed(1)),
  ];
}

/**
 * @param {CoveredFile} file
 * @param {number} chosen The line to scroll to, or 0.
 */
async function annotatedSource(file, chosen) {
  /** @type {import("./measurements.js").AnnotatedSource} */
  const { source, lines } = JSON.parse(new TextDecoder().decode(await bytesAt(file.source)));
  const byNumber = new Map(lines.map((row) => [row.line, row]));
  const costliest = lines.reduce((most, row) => Math.max(most, row.instructions), 1);
  const grown = growthByLine(file.path);
  const numbers = source.length > 0 ? source.map((_, i) => i + 1) : [...byNumber.keys()];
  const body = h("tbody");
  for (const number of numbers) {
    const row = byNumber.get(number);
    const growth = (grown.get(number) ?? [])
      .slice(0, 3)
      .map((note) => h("span", "pill regressed", note));
    const waste = row ? wasteNotes(row) : [];
    const state = row && (row.hits > 0 ? "run" : "never");
    const line = h(
      "tr",
      { class: state, "aria-current": number === chosen },
      h("td", "number dim", String(number)),
      countCells(row, costliest),
      h(
        "td",
        "code",
        source[number - 1] ?? row?.text,
        waste.length > 0 && h("span", {}, waste),
        growth,
      ),
    );
    body.append(line);
    if (number === chosen) requestAnimationFrame(() => line.scrollIntoView({ block: "center" }));
  }
  const headings = ["Line", "Hits", "Instructions", "With inlined", "Threads"].map((title) =>
    h("th", { class: "number", scope: "col" }, title),
  );
  return [
    source.length === 0 &&
      h(
        "p",
        "notice",
        "The file is missing here or has been edited, so only its recorded lines are shown.",
      ),
    h(
      "section",
      "card scroll",
      h("table", "annotated", h("thead", {}, h("tr", {}, headings, h("th"))), body),
    ),
  ];
}

/** @param {URLSearchParams} query */
export function sourceView(query) {
  const file = index.coverage?.files.find(({ path }) => path === query.get("file"));
  if (!file) throw new Error(`this report has no line counts for ${query.get("file")}`);
  return [
    h("h1", {}, file.path.slice(index.coverage?.folder.length)),
    coverageFigures([file]),
    h(
      "p",
      "dim",
      "The counts are sums over all cases. Threads are the active ones in a warp, on average.",
    ),
    whenReady(annotatedSource(file, Number(query.get("line")))),
  ];
}
