// The page leads from a failure to its place. tests/e2e/test_page_views.py makes the runs.
import assert from "node:assert/strict";
import { pageTest, paintedTexts, shownRange, visit } from "./page_test.mjs";

const selection = (page) => page.locator(".selection").textContent();

pageTest("the guilty launch is labelled, and one click away", "marks", "", async (page) => {
  const card = page.locator("details.bad").filter({ hasText: "Faults.Hangs" });
  assert.equal(await card.locator("summary .program").textContent(), "gpu_cases");
  await card.getByText("Show launch 2 in the timeline").click();
  await page.locator(".selection.chosen").waitFor();
  assert.match(await selection(page), /^flag_kernelhung.*durationnot measured/);
  assert.ok((await paintedTexts(page)).includes("hung: flag_kernel"));

  const button = page.getByRole("button", { name: /^Failure/ });
  await button.click({ clickCount: 2 });
  assert.match(await selection(page), /^hang/);
  const [from, to] = await shownRange(page);
  assert.ok(from < 226_883 && to > 2_007_573, "the last launch and the mark are both in view");

  await visit(page, "#case?name=Faults.InAGraph");
  assert.ok((await paintedTexts(page)).includes("faulted: graph_kernel"));
});

pageTest(
  "a trace without marks has its guilty launch",
  "unmarked",
  "#case?name=Faults.Trap",
  async (page) => {
    await page.getByRole("button", { name: "Failure", exact: true }).click();
    assert.match(await selection(page), /^trap_kernelfaulted/);
  },
);

pageTest("every mark is reached", "shards", "#case?name=Crowded.Rows", async (page) => {
  for (const time of [400, 1900, 400]) {
    await page.getByRole("button", { name: /^Failure/ }).click();
    assert.match(await selection(page), new RegExp(`at ${time}$`));
    const painted = await paintedTexts(page);
    assert.ok(painted.includes("assertion failed") && painted.includes("scan()"), String(painted));
  }
});

pageTest("a crash shows the places that are known", "crash", "", async (page) => {
  assert.match(
    await page.locator(".evidence").textContent(),
    /signal 6.*No line was recorded.*The case starts at \S+launch_lists\.cpp:\d+/,
  );
});

pageTest(
  "the failure box holds only what helps",
  "shards",
  "#case?name=Asleep.Case",
  async (page) => {
    const box = page.locator(".evidence");
    assert.match(await box.textContent(), /^Hangon the host.*Rerun/);
    assert.equal(await page.getByRole("button", { name: "Copy the debug command" }).count(), 0);

    await visit(page, "#case?name=Advised.Case");
    await page.locator("section", { hasText: /^Advice.*it has one block/ }).waitFor();
    assert.doesNotMatch(await box.textContent(), /one block/);

    await visit(page, "#case?name=Checks.Many");
    await page.getByRole("button", { name: "Show more messages (2 left)" }).click();
    assert.equal(await box.locator(".message").last().textContent(), "check 11");

    await visit(page, "#cases");
    await page.getByRole("button", { name: "Show more failures (4 left)" }).click();
    assert.equal(await page.locator("details.bad").count(), 24);
  },
);

pageTest(
  "a link follows its case to another shard",
  "shards",
  "#case?name=Other.Case&program=others&place=shard-2",
  async (page) => {
    assert.equal(await page.locator("h1").textContent(), "Other.Case (shard-1)");
    assert.match(await page.locator(".notice").textContent(), /The link names \(shard-2\)/);
  },
);

const commands = async (page) => {
  await page.locator(".command").first().waitFor();
  return page.locator(".command code").allTextContents();
};
const shakenCase = "#case?name=Shaken.Case";

pageTest(
  "a downloaded page has no path of CI in its commands",
  "downloaded",
  shakenCase,
  async (page) => {
    const [debug, rerun, triage] = await commands(page);
    assert.match(debug, /^gpuharness debug tests\/[^/]+\/[^/]+$/);
    assert.match(rerun, /^\(cd \.\. && .* exec out\/tests /);
    assert.equal(triage, debug.replace("debug", "triage"));
    assert.match(await page.locator("main").textContent(), /commit 0123456789ab\b/);
    const evidence = await page.locator(".evidence").textContent();
    assert.match(evidence, /Shaken withstreams, seed 7Note: the case passes unshaken/);
  },
);

pageTest(
  "a page in its own folder has absolute commands",
  "ci é%/in-place",
  shakenCase,
  async (page) => {
    const [debug, rerun] = await commands(page);
    assert.match(debug, /^\/.*gpuharness debug '\/.*ci é%\/tests\//);
    assert.match(rerun, /^\(cd \/ci && .* exec \/ci\/out\/tests /);
  },
);
