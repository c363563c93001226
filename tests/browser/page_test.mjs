// What the tests of the page share. The pytest that runs them writes the pages into the folder PAGES.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, open } from "./browser.mjs";

const browser = await launch();
after(() => browser.close());

/** Declares a test on the page `file`, which fails on any script error too. */
export function pageTest(name, file, hash, body, options) {
  test(name, async () => {
    const page = await open(browser, `${process.env.PAGES}/${file}.html`, hash, options);
    await body(page);
    assert.deepEqual(page.troubles, []);
    await page.context().close();
  });
}

export const names = (page) => page.locator("tbody td.wide a").allTextContents();
export const frames = (page) =>
  page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );

/** Gives the first and the last microsecond that the timeline shows. */
export async function shownRange(page) {
  await page.locator("canvas[aria-description]").waitFor();
  await frames(page);
  return (await page.locator("canvas").getAttribute("aria-description"))
    .match(/[\d.]+/g)
    .map(Number);
}

/** Goes to another view of the same page. */
export async function visit(page, hash) {
  await page.evaluate((address) => (location.hash = address), hash);
  await frames(page);
}

/** Gives the texts of the cells in the first table row that holds `text`. */
export async function cellsOf(scope, text) {
  const row = scope.locator("tbody tr").filter({ hasText: text }).first();
  await row.waitFor();
  return row.locator("td").allTextContents();
}

/** Gives the large figures of a view, by their labels. */
export async function figuresOf(page) {
  await page.locator(".figures").waitFor();
  const pairs = await page
    .locator(".figures > div")
    .evaluateAll((all) => all.map(({ children }) => [...children].map((each) => each.textContent)));
  return Object.fromEntries(pairs);
}

/** Has the timeline painted again, and gives each text that lands below its ruler. */
export async function paintedTexts(page) {
  await shownRange(page);
  return page.locator("canvas").evaluate(async (canvas) => {
    const context = canvas.getContext("2d");
    const texts = [];
    context.fillText = (text, x, y) => y > 44 && y < canvas.clientHeight && texts.push(text);
    canvas.dispatchEvent(new Event("themechange"));
    await new Promise(requestAnimationFrame);
    delete context.fillText;
    return texts;
  });
}

/** Whether an element lies wholly within the window. */
export async function isInWindow(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  const size = locator.page().viewportSize();
  return x >= 0 && y >= 0 && x + width <= size.width + 1 && y + height <= size.height + 1;
}
