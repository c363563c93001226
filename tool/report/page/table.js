import { h } from "./dom.js";
import { countText } from "./format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string} value What it is sorted by.
 * @property {(row: Row) => import("./dom.js").Child | import("./dom.js").Child[]} cell
 * @property {"wide" | "number" | "number bar"} [style]
 */

const rowsAtOnce = 200;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number} value
 * @param {(value: number) => string} text
 * @returns {Column<Row>}
 */
export function numberColumn(title, value, text = countText, bar = false) {
  const cell = (/** @type {Row} */ row) => (value(row) ? text(value(row)) : h("span", "dim", "–"));
  return { title, value, cell, style: bar ? "number bar" : "number" };
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {string} order A column's title, after "-" for descending; empty for the order given.
 * @param {(order: string) => void} onSort
 */
export function table(rows, columns, order = "", onSort = () => {}) {
  const body = h("tbody");
  const more = h("button", { click: () => showMore() });
  const largest = columns.map((column) =>
    column.style === "number bar"
      ? rows.reduce((most, row) => Math.max(most, Number(column.value(row))), 1)
      : 0,
  );
  let sorted = rows;

  const heads = columns.map((column) => {
    const first = `${column.style?.startsWith("number") ? "-" : ""}${column.title}`;
    const click = () => {
      order = order !== first ? first : first.startsWith("-") ? column.title : `-${column.title}`;
      onSort(order);
      sort();
    };
    return h(
      "th",
      { class: column.style?.split(" ")[0], scope: "col" },
      h("button", { click }, column.title),
    );
  });

  function showMore() {
    for (const row of sorted.slice(body.rows.length, body.rows.length + rowsAtOnce)) {
      const cells = columns.map((column, i) => {
        const style =
          largest[i] > 0 && `--share: ${(100 * Number(column.value(row))) / largest[i]}%`;
        return h("td", { class: column.style, style }, column.cell(row));
      });
      body.append(h("tr", {}, cells));
    }
    more.hidden = body.rows.length === rows.length;
    more.textContent = `Show more (${countText(rows.length - body.rows.length)} left)`;
  }

  function sort() {
    const sign = order.startsWith("-") ? -1 : 1;
    const column = columns.find(({ title }) => title === order.replace(/^-/, ""));
    heads.forEach((head, i) => {
      if (columns[i] === column)
        head.setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
      else head.removeAttribute("aria-sort");
    });
    if (column) {
      const keyed = rows.map((row) => ({ row, key: column.value(row) }));
      keyed.sort(
        ({ key: a }, { key: b }) =>
          sign * (typeof a === "number" ? a - Number(b) : collator.compare(a, String(b))),
      );
      sorted = keyed.map(({ row }) => row);
    }
    body.replaceChildren();
    showMore();
  }

  sort();
  return h("div", "scroll", h("table", {}, h("thead", {}, h("tr", {}, heads)), body), more);
}

/**
 * Keeps a list's search and order in the address, without a step in the history.
 * @param {URLSearchParams} query
 * @param {string} name
 * @param {string} value
 */
export function remember(query, name, value) {
  if (value) query.set(name, value);
  else query.delete(name);
  history.replaceState(null, "", `${location.hash.split("?")[0] || "#cases"}?${query}`);
}

/**
 * @param {URLSearchParams} query
 * @param {string} hint
 * @param {() => void} onChange
 */
export function searchBox(query, hint, onChange) {
  const box = h("input", {
    type: "search",
    placeholder: `${hint}  ( / )`,
    "aria-label": hint,
    value: query.get("q") ?? "",
  });
  box.addEventListener("input", () => {
    remember(query, "q", box.value);
    onChange();
  });
  return box;
}

/**
 * Whether a text holds every word of the search.
 * @param {URLSearchParams} query
 * @returns {(text: string) => boolean}
 */
export function matcher(query) {
  const words = (query.get("q") ?? "").toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}
