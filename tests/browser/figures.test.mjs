// The page shows the figures that were measured, as they were judged. tests/e2e/test_page_views.py
// makes the runs.
import assert from "node:assert/strict";
import { cellsOf, figuresOf, names, pageTest, shownRange, visit } from "./page_test.mjs";

const cardOf = (page, heading) =>
  page
    .locator("section")
    .filter({ has: page.getByRole("heading", { name: heading, exact: true }) });

pageTest("a comparison compares values", "diff", "#compare?name=Close.Peaks", async (page) => {
  assert.deepEqual(await cellsOf(page, "Peak memory"), [
    "Peak memory",
    "107,374,182,400 B",
    "107,424,514,048 B",
    "+48.0 MiB",
  ]);
  await page.getByText("(107,374,182,400 B -> 107,424,514,048 B)").waitFor();
  assert.equal((await cellsOf(page, "Duration"))[3], "same");
  await visit(page, "#compare?name=Racing.Peaks");
  await page.getByText("timing may explain that").waitFor();
  assert.equal((await cellsOf(page, "Peak memory"))[3], "+1.00 MiB");
  assert.equal(await page.locator(".worse").count(), 0);
  await visit(page, "#compare?name=Shared.Name");
  assert.deepEqual((await cellsOf(page, "Launches of twin")).slice(1), ["3", "6", "+3"]);
});

pageTest(
  "repeats show what the verdict used",
  "diff",
  "#compare?name=Repeated.Case",
  async (page) => {
    const judged = cardOf(page, "What the verdict used");
    assert.deepEqual((await cellsOf(judged, "Synchronisations")).slice(1), ["3", "4", "+1"]);
    assert.deepEqual((await cellsOf(judged, "GPU time")).slice(1), [
      "50.0 µs",
      "90.0 µs",
      "+40.0 µs",
    ]);
    assert.deepEqual(await page.locator("td .worse").allTextContents(), ["+1", "+40.0 µs"]);
    // The last attempts are alike, and no second row may say so.
    const rows = page.locator("tbody tr").filter({ hasText: /Synchronisations|GPU|Time in/ });
    assert.equal(await rows.count(), 3);
  },
);

pageTest("what was not measured is no zero", "diff", "", async (page) => {
  assert.match(await page.locator("details.notice").textContent(), /in the base: .*result\.json/);
  await visit(page, "#compare?name=Now.Crashes");
  for (const label of ["GPU busy", "Copied", "Time in scan"])
    assert.deepEqual((await cellsOf(page, label)).slice(2), ["not measured", "–"]);
  assert.equal(await page.locator("td .better").count(), 0);
  assert.equal(await page.getByText("Registers of").count(), 0);
  await visit(page, "#case?name=Now.Crashes");
  const labels = Object.keys(await figuresOf(page));
  assert.deepEqual(labels, ["Duration", "Kernels", "Synchronisations", "Peak memory"]);
});

pageTest("a mean is that of the timed launches", "run", "#kernels", async (page) => {
  const [, total, , launches, mean] = await cellsOf(page, "half");
  assert.deepEqual([total, launches, mean], ["≥ 2.00 µs", "4", "1.00 µs"]);
  await page.getByText("The shares are of the time that was measured").waitFor();
  await visit(page, "#");
  assert.match((await cellsOf(page, "Partly.Timed"))[3], /^≥ /);
  assert.match((await figuresOf(page))["GPU busy"], /^≥ /);
  await visit(page, "#case?name=Partly.Timed");
  assert.equal((await cellsOf(page, "half"))[2], "≥ 2.00 µs");
  assert.match((await figuresOf(page))["GPU busy"], /^≥ /);
});

pageTest("the list adds up, with the findings of every attempt", "run", "", async (page) => {
  const figures = await figuresOf(page);
  const counts = ["Cases", "Failed", "Passed", "Failed outside a case"].map((key) => figures[key]);
  assert.deepEqual(counts, ["3", "0", "3", "1"]);
  await page.getByRole("button", { name: "All 3 + 1 set-up" }).waitFor();

  await page.getByRole("button", { name: "Findings" }).click();
  assert.deepEqual(await names(page), ["Leaks.AtFirst"]);
  assert.deepEqual(await page.locator("td.wide .pill").allTextContents(), ["leak", "1 hint"]);
  assert.deepEqual(await page.locator(".pill.problem").allTextContents(), ["leak"]);
  await page.locator("tbody a").click();
  await page.getByRole("link", { name: "attempt 1" }).click();
  assert.match(await cardOf(page, "Findings").textContent(), /64 B were never freed/);
});

pageTest("the overview strip has every stream", "run", "#case?name=Crowded.Rows", async (page) => {
  await shownRange(page);
  const colours = await page.locator("canvas").evaluate((canvas) =>
    [200, 1000, 1600].map((time) => {
      const x = 200 + (time / 2000) * (canvas.width - 200);
      return canvas.getContext("2d").getImageData(x, 11, 1, 1).data.join();
    }),
  );
  assert.equal(colours[2], colours[0]);
  assert.notEqual(colours[1], colours[0]);
});

pageTest(
  "only whole benchmarks are plotted, by their median",
  "plots",
  "#benchmarks",
  async (page) => {
    const card = cardOf(page, "Sort in tests");
    assert.deepEqual(await card.locator("svg title").allTextContents(), [
      "Sort/1: 1.10 µs, the median of 3 repetitions from 1.00 µs to 9.00 µs",
      "Sort/2: 2.00 µs",
    ]);
    assert.match(await card.textContent(), /Not drawn: 2 benchmarks/);
    assert.equal((await cellsOf(page, "Sort/1tests"))[2], "1.10 µs");
  },
);

pageTest("an errored benchmark has no iteration", "errored", "#benchmarks", async (page) => {
  assert.deepEqual((await cellsOf(page, "Bad/inside")).slice(1, 4), ["Bad/inside", "–", "–"]);
  await page.locator("tbody a").click();
  await page.getByText("totals of a loop that did not finish").waitFor();
});

pageTest("series and axes can be told apart", "plots", "#benchmarks", async (page) => {
  const legend = (heading) => cardOf(page, heading).locator(".legend > span").allTextContents();
  assert.deepEqual(await legend("Scan in tests"), ["iterations:5", "iterations:50"]);
  const threads = [1, 2, 4, 8, 16, 32, 64, 128].map((count) => `threads:${count}`);
  assert.deepEqual(await legend("Fill in tests"), threads);
  const strokes = await cardOf(page, "Fill in tests")
    .locator("polyline")
    .evaluateAll((all) => all.map((line) => getComputedStyle(line).stroke));
  assert.equal(new Set(strokes).size, 8);

  const plot = cardOf(page, "Sort in others").locator(".plot");
  assert.ok((await plot.locator("line").count()) >= 3);
  const xs = await plot
    .locator("circle")
    .evaluateAll((all) => all.map((dot) => dot.cx.baseVal.value));
  assert.ok(xs[1] - xs[0] > 20 && xs[2] - xs[1] > 20);
  const labels = await plot
    .locator("text[text-anchor=middle]")
    .evaluateAll((all) => all.map((text) => text.getBoundingClientRect().toJSON()));
  assert.ok(labels.length >= 5 && labels.slice(1).every(({ left }, i) => left > labels[i].right));
});
