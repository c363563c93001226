// Sortable tables, and the search box above them.
import { h } from "./dom.js";
import { countText } from "./format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string} value The value by which the column sorts.
 * @property {(row: Row) => import("./dom.js").Child | import("./dom.js").Child[]} cell
 * @property {"wide" | "name" | "number" | "number bar"} [style] A bar shows each value beside the largest.
 */

/** A table shows this many rows at first, as thousands would make the page slow to open. */
const rowsAtOnce = 200;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * Makes a column of numbers, which shows a dash for zero.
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
 * Marks the numbers of a column that are only lower bounds.
 * @template Row
 * @param {Column<Row>} column
 * @param {(row: Row) => boolean} isLowerBound
 * @returns {Column<Row>}
 */
export function withLowerBounds(column, isLowerBound) {
  const cell = (/** @type {Row} */ row) =>
    column.value(row) && isLowerBound(row) ? `≥ ${column.cell(row)}` : column.cell(row);
  return { ...column, cell };
}

/**
 * Gives the order after a click on a column's heading. Numbers start with the largest and texts
 * with the first, and a second click reverses that.
 * @template Row
 * @param {Column<Row>} column
 * @param {string} order
 */
function orderAfterClick(column, order) {
  const orders = [column.title, `-${column.title}`];
  if (column.style?.startsWith("number")) orders.reverse();
  return order === orders[0] ? orders[1] : orders[0];
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>} column
 * @param {number} sign It is -1 for a descending order, and otherwise 1.
 */
function sortedRows(rows, column, sign) {
  const keyed = rows.map((row) => ({ row, key: column.value(row) }));
  keyed.sort(
    ({ key: a }, { key: b }) =>
      sign * (typeof a === "number" ? a - Number(b) : collator.compare(a, String(b))),
  );
  return keyed.map(({ row }) => row);
}

/**
 * Makes a table that a click on a heading sorts.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {string} order A column's title, after a "-" for descending order. An empty one keeps the
 *   order of `rows`.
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
    const click = () => {
      order = orderAfterClick(column, order);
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
    if (column) sorted = sortedRows(rows, column, sign);
    body.replaceChildren();
    showMore();
  }

  sort();
  return h("div", "scroll", h("table", {}, h("thead", {}, h("tr", {}, heads)), body), more);
}

/**
 * Keeps a list's search or order in the address, without adding a step to the browser's history.
 * @param {URLSearchParams} query
 * @param {string} name
 * @param {string} value
 */
export function keepInAddress(query, name, value) {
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
    keepInAddress(query, "q", box.value);
    onChange();
  });
  return box;
}

/**
 * Gives a function that tests whether a text holds every word of the search.
 * @param {URLSearchParams} query
 * @returns {(text: string) => boolean}
 */
export function searchMatcher(query) {
  const words = (query.get("q") ?? "").toLowerCase().split(/\s+/);
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}
