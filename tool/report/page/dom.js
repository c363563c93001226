// Builds the elements of the page. Text always goes into text nodes, so no name or message from a
// test is ever read as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * Skips attributes and children that are false or undefined, so callers can write `test && child`.
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes A function is added as the listener for the event of that name.
 * @param {(Child | Child[])[]} children
 */
function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * Makes an HTML element, in the manner of the hyperscript function of the same name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes A string stands for the element's class.
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  return populate(document.createElement(tag), all, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes, ...children) {
  return populate(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/**
 * Makes a small label. The word is also its class, by which the style sheet colours it.
 * @param {string} word
 */
export const pill = (word) => h("span", `pill ${word}`, word);

/**
 * @param {string} heading
 * @param {(Child | Child[])[]} children
 */
export const card = (heading, ...children) =>
  h("section", "card", h("h2", {}, heading), ...children);

/**
 * Makes a list of names and values, without the pairs that have no value.
 * @param {[string, unknown][]} pairs
 */
export function factList(pairs) {
  const known = pairs.filter(([, value]) => value !== undefined && value !== null && value !== "");
  return h(
    "dl",
    "facts",
    known.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, String(value))]),
  );
}

/**
 * Makes a row of large figures.
 * @param {[label: string, value: string][]} pairs
 */
export function figureRow(pairs) {
  return h(
    "div",
    "card figures",
    pairs.map(([label, value]) => h("div", {}, h("span", {}, label), h("b", {}, value))),
  );
}

/**
 * Makes a placeholder, which is replaced by `content` once that is ready, or by its error.
 * @param {Promise<Child | Child[]>} content
 */
export function whenReady(content) {
  const box = h("div", "stack", h("p", "dim", "Unpacking…"));
  content
    .catch((error) => h("p", "notice", `This cannot be shown: ${error.message}`))
    .then((children) => {
      box.replaceChildren();
      populate(box, {}, [children]);
    });
  return box;
}

/**
 * Shows the first items, and a button that adds as many again.
 * @template Item
 * @param {Item[]} items
 * @param {number} atOnce
 * @param {string} noun What the items are, in the plural.
 * @param {(item: Item, position: number) => HTMLElement} build
 * @returns {HTMLElement[]}
 */
export function inPortions(items, atOnce, noun, build, from = 0) {
  const shown = items.slice(from, from + atOnce).map((item, i) => build(item, from + i));
  const left = items.length - from - shown.length;
  if (left === 0) return shown;
  const click = () => more.replaceWith(...inPortions(items, atOnce, noun, build, from + atOnce));
  const more = h("div", "row", h("button", { click }, `Show more ${noun} (${left} left)`));
  return [...shown, more];
}

/**
 * Shows a shell command with a button that copies it.
 * @param {string} label
 * @param {string} command
 * @param {string} [where] Says in which folder the command works.
 */
export function commandLine(label, command, where) {
  const code = h("code", { title: command }, command);
  const button = h("button", { "aria-label": `Copy the ${label.toLowerCase()} command` }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      // A page from a plain HTTP server may not use the clipboard.
      getSelection()?.selectAllChildren(code);
      button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  return h("div", "command", h("span", {}, label), code, button, where && h("small", "dim", where));
}
