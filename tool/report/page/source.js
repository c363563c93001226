// Shows the excerpts of source code that a result holds.
import { h } from "./dom.js";

/**
 * Shows a source location, with the lines around it if the result has them.
 * @param {import("./model.js").Result} result
 * @param {import("./model.js").SourcePlace} place
 */
export function sourceAt(result, { file, line }) {
  if (!file || !line) return null;
  const excerpt = result.sources.find(
    (each) =>
      each.file === file && line >= each.first_line && line < each.first_line + each.lines.length,
  );
  const lines = excerpt?.lines.map((text, i) => {
    const number = excerpt.first_line + i;
    return h("div", number === line ? "guilty" : "", h("span", {}, String(number)), text);
  });
  return h("div", "source", h("p", {}, `${file}:${line}`), lines && h("div", {}, lines));
}
