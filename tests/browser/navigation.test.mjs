// The reader finds their way through the page. tests/e2e/test_page_views.py makes the runs.
import assert from "node:assert/strict";
import { frames, isInWindow, names, pageTest, paintedTexts } from "./page_test.mjs";
import { shownRange, visit } from "./page_test.mjs";

const phone = { viewport: { width: 390, height: 800 } };
const crowded = "#case?name=Crowded.Rows";

pageTest("many threads keep their ids, and hide no GPU work", "run", crowded, async (page) => {
  assert.ok((await paintedTexts(page)).includes("scan()"));
  await page.locator(".viewport").evaluate((viewport) => (viewport.scrollTop = 0));
  const atTop = await paintedTexts(page);
  assert.ok(!atTop.includes("scan()") && atTop.some((text) => text.startsWith("thread 1003 · a_")));
  await page.getByRole("button", { name: "GPU work" }).click();
  assert.ok((await paintedTexts(page)).includes("scan()"));
});

pageTest(
  "details are in view, and lead to a distant call",
  "run",
  `${crowded}&launch=12`,
  async (page) => {
    const details = page.locator(".selection.chosen");
    await details.waitFor();
    assert.ok((await shownRange(page))[0] > 500);
    await page.evaluate(() => scrollTo(0, 0));
    assert.ok(await isInWindow(details));
    await page.getByRole("button", { name: "Go to its call" }).click();
    assert.match(await details.textContent(), /^cudaLaunchKernel.*start11\.000/);
    assert.ok((await shownRange(page))[0] <= 11);
    await page.getByRole("button", { name: "Go to its work" }).click();
    assert.match(await details.textContent(), /^scan.*launch12/);
  },
  { viewport: { width: 1280, height: 600 } },
);

pageTest("a later message is found, and leads to a passing attempt", "run", "", async (page) => {
  await page.getByRole("searchbox").fill("checksum");
  assert.deepEqual(await names(page), ["Flaky.Case"]);
  await page.locator("tbody a").click();
  await page.getByText("Compare with 2").waitFor();
});

pageTest("Back and Esc return to the place in the list", "run", "", async (page) => {
  await page.getByRole("button", { name: /^Show more/ }).click();
  const link = page.getByRole("link", { name: "Plain.Case220" });
  for (const leave of [() => page.goBack(), () => page.keyboard.press("Escape")]) {
    await link.click();
    await page.getByRole("heading", { name: "Plain.Case220" }).waitFor();
    await leave();
    await link.waitFor();
    await frames(page);
    assert.ok(await isInWindow(link));
    assert.equal(await page.locator(":focus").textContent(), "Plain.Case220");
  }
});

pageTest("Enter opens the search's result, in the chosen theme", "diff", "", async (page) => {
  assert.ok(await isInWindow(page.getByText("1 more synchronisation (1 -> 2)")));
  await page.getByRole("searchbox").fill("shared.name");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  assert.equal(await page.locator("h1").textContent(), "Shared.Name");
  await page.getByRole("button", { name: "Theme" }).click();
  await page.reload();
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
});

/** Whether an element's content needs no scrolling sideways. */
const fitsWidth = (locator) => locator.evaluate((each) => each.scrollWidth <= each.clientWidth);

pageTest(
  "a phone shows the changes and the differences",
  "diff",
  "",
  async (page) => {
    assert.ok(await fitsWidth(page.locator(".scroll").first()));
    for (const name of ["Close.Peaks", "Repeated.Case"]) {
      await visit(page, `#compare?name=${name}`);
      assert.ok(await fitsWidth(page.locator(".pairs .scroll").first()), name);
      assert.ok(await fitsWidth(page.locator("html")));
    }
  },
  phone,
);

pageTest(
  "a phone shows the file and the line",
  "run",
  "#case?name=Flaky.Case",
  async (page) => {
    const place = page.getByText("stats.cu:123");
    assert.ok((await fitsWidth(place)) && (await isInWindow(place)));
  },
  phone,
);
