// All of the page is built here, from text nodes, so no name or message is ever read as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes A function is a listener, under the name of its event.
 * @param {(Child | Child[])[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes A string is the class.
 * @param {(Child | Child[])[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  return furnish(document.createElement(tag), all, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} word */
export const pill = (word) => h("span", `pill ${word}`, word);

/**
 * @param {string} heading
 * @param {(Child | Child[])[]} children
 */
export const card = (heading, ...children) =>
  h("section", "card", h("h2", {}, heading), ...children);

/** @param {[string, unknown][]} pairs Those without a value are left out. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value !== undefined && value !== null && value !== "");
  return h(
    "dl",
    "facts",
    known.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, String(value))]),
  );
}

/** @param {[string, string][]} pairs Labels and values. */
export function figures(pairs) {
  return h(
    "div",
    "card figures",
    pairs.map(([label, value]) => h("div", {}, h("span", {}, label), h("b", {}, value))),
  );
}

/**
 * A box that is filled once `content` is there, or with the reason why it is not.
 * @param {Promise<Child | Child[]>} content
 */
export function later(content) {
  const box = h("div", "stack", h("p", "dim", "Unpacking…"));
  content
    .catch((error) => h("p", "notice", `This cannot be shown: ${error.message}`))
    .then((children) => {
      box.replaceChildren();
      furnish(box, {}, [children]);
    });
  return box;
}

/**
 * @param {string} label
 * @param {string} command
 */
export function commandLine(label, command) {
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
  return h("div", "command", h("span", {}, label), code, button);
}
