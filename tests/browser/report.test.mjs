// Run by tests/e2e/test_page.py, which writes the pages into the folder PAGES.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { names, pageTest, shownRange } from "./page_test.mjs";

async function downloaded(page) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Download for Perfetto").click(),
  ]);
  const bytes = readFileSync(await download.path());
  return JSON.parse(download.suggestedFilename().endsWith(".gz") ? gunzipSync(bytes) : bytes)
    .traceEvents;
}

pageTest("failures come first, with their evidence", "bugs", "", async (page) => {
  const cards = page.locator("details.bad");
  assert.equal(await cards.count(), 4);
  const assertion = cards.filter({ hasText: "Stats.HistogramCountsEverySample" });
  await assertion.getByText("count_bins <<<3, 256>>>").waitFor();
  assert.match(await assertion.locator(".message").textContent(), /Expected equality/);
  assert.match(await assertion.locator(".guilty").textContent(), /EXPECT_EQ\(histogram/);
  await assertion.getByRole("button", { name: "Copy the debug command" }).click();
  assert.match(
    await page.evaluate(() => navigator.clipboard.readText()),
    /gpuharness debug \S+CountsEverySample/,
  );

  const fault = cards.filter({ hasText: "Stats.HistogramKeepsOutliers" });
  assert.match(
    await fault.locator(".facts").textContent(),
    /ILLEGAL_ADDRESS.*Guilty kernel.*count_bins/s,
  );
  assert.match(await fault.locator(".guilty").first().textContent(), /atomicAdd\(&counts/);
});

pageTest("cases are searched, filtered, sorted and linked to", "bugs", "", async (page) => {
  await page.getByRole("searchbox").fill("SHIFT_and stats");
  assert.deepEqual(await names(page), [
    "Stats.StandardisesAConstant",
    "Stats.StandardisesAMillionSamples",
  ]);
  await page.getByRole("button", { name: "Peak memory" }).click();
  await page.reload();
  assert.deepEqual(await names(page), [
    "Stats.StandardisesAMillionSamples",
    "Stats.StandardisesAConstant",
  ]);
  await page.getByRole("button", { name: /^Failed/ }).click();
  await page.getByText("No case matches.").waitFor();
  await page.getByRole("searchbox").fill("uneven");
  await page.locator("tbody a").click();
  await page.reload();
  assert.equal(await page.locator("h1").textContent(), "Stats.StreamsUnevenChunks");
  await page.goto(page.url().replace("Uneven", "Other"));
  await page.getByText("this report has no case named").waitFor();
});

pageTest(
  "the timeline zooms, pans and shows details",
  "bugs",
  "#case?name=Stats.StreamsUnevenChunks",
  async (page) => {
    const events = await downloaded(page);
    const kernels = events.filter(({ cat }) => cat === "kernel");
    assert.equal(kernels.length, 9);
    const canvas = page.locator("canvas");
    await canvas.scrollIntoViewIfNeeded();
    const box = await canvas.boundingBox();
    const [from, to] = await shownRange(page);
    assert.ok(from < kernels[0].ts && kernels.at(-1).ts < to);

    // Some row under the middle of the first kernel must be that kernel's.
    const x = 200 + ((kernels[0].ts + kernels[0].dur / 2 - from) / (to - from)) * (box.width - 200);
    const seen = [];
    for (let y = 55; y < box.height; y += 22) {
      await canvas.click({ position: { x, y } });
      seen.push(await page.locator(".selection").textContent());
    }
    assert.ok(
      seen.some(
        (text) =>
          text.includes(`${kernels[0].ts.toFixed(3)} µs`) &&
          /sum_powers.*grid512 × 1 × 1/.test(text),
      ),
    );
    assert.ok(seen.some((text) => text.startsWith("streamed_moments")));

    await canvas.hover({ position: { x: 700, y: 100 } });
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -400);
    await page.keyboard.up("Control");
    const zoomed = await shownRange(page);
    assert.ok(zoomed[1] - zoomed[0] < (to - from) / 2);
    await page.mouse.down();
    await page.mouse.move(box.x + 400, (await canvas.boundingBox()).y + 100);
    await page.mouse.up();
    assert.ok((await shownRange(page))[0] > zoomed[0]);

    await page.getByRole("button", { name: "Failure" }).click();
    assert.match(await page.locator(".selection").textContent(), /assertion failed.*found.mean/s);
  },
);

pageTest(
  "the timeline paints each kind of event",
  "bugs",
  "#case?name=Stats.StreamsUnevenChunks",
  async (page) => {
    await shownRange(page);
    await page.getByRole("button", { name: "Zoom out" }).click({ clickCount: 3 });
    await shownRange(page);
    const colours = await page.locator("canvas").evaluate((canvas) => {
      const pixels = new Uint32Array(
        canvas.getContext("2d").getImageData(200, 44, canvas.width - 200, canvas.height - 44).data
          .buffer,
      );
      return [...new Set(pixels)].map((pixel) =>
        [0, 8, 16].map((shift) => ((pixel >> shift) & 255).toString(16).padStart(2, "0")).join(""),
      );
    });
    const expected = {
      range: "c9b3f2",
      call: "93b9f0",
      copy: "f2b766",
      failure: "c3262f",
      memory: "7c5cd6",
    };
    for (const [kind, colour] of Object.entries(expected))
      assert.ok(colours.includes(colour), kind);
  },
);

pageTest("the keyboard does everything", "bugs", "", async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("million");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  const [from, to] = await shownRange(page);
  for (const key of ["g", "w", "w"]) await page.keyboard.press(key);
  const zoomed = await shownRange(page);
  assert.ok(zoomed[1] - zoomed[0] < (to - from) * 0.6);
  for (let row = 0; row < 9; ++row) await page.keyboard.press("ArrowDown");
  assert.match(await page.locator(".selection b").textContent(), /Mem|samplestats::/);
  await page.keyboard.press("l");
  assert.match(await page.locator(".selection b").textContent(), /^cuda/);
  await page.keyboard.press("Escape");
  assert.equal(await page.getByRole("searchbox").inputValue(), "million");
  await page.keyboard.press("?");
  await page.getByRole("dialog").getByText("Zoom in and out").waitFor();
});

pageTest(
  "the theme follows the system and a key",
  "bugs",
  "",
  async (page) => {
    const brightness = () =>
      page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
    assert.ok((await brightness()) < 40);
    await page.keyboard.press("t");
    assert.ok((await brightness()) > 200);
  },
  { colorScheme: "dark" },
);

pageTest("a kernel leads to the tests that launch it", "bugs", "#kernels", async (page) => {
  await page.getByRole("link", { name: "samplestats::shift_and_scale" }).click();
  await page.getByText("Launched by").waitFor();
  assert.deepEqual(await names(page), [
    "Stats.StandardisesAMillionSamples",
    "Stats.StandardisesAConstant",
  ]);
});

pageTest("benchmarks are plotted against their argument", "clean", "#benchmarks", async (page) => {
  const dots = await page
    .locator(".plot circle")
    .evaluateAll((all) => all.map((dot) => [dot.cx.baseVal.value, dot.cy.baseVal.value]));
  assert.equal(dots.length, 5);
  assert.ok(dots[4][0] > dots[0][0] && dots[4][1] < dots[0][1]);
  await page.locator(".plot circle").last().click();
  await page.getByRole("heading", { name: "Histogram/2097152" }).waitFor();
});

pageTest("a diff shows two attempts side by side", "diff", "", async (page) => {
  await page
    .getByRole("row", { name: /AConstant samplestats_tests 1 more synchronisation/ })
    .getByRole("link")
    .click();
  assert.match(
    await page.getByRole("row", { name: /Calls of cudaDeviceSynchronize/ }).textContent(),
    /01\+1$/,
  );
  await page.locator("canvas").nth(1).waitFor();
  const [left, right] = await Promise.all(
    [0, 1].map((i) => page.locator("canvas").nth(i).boundingBox()),
  );
  assert.ok(left.x + left.width < right.x && left.y === right.y);
});

pageTest(
  "the attempts of a flaky case can be compared",
  "bugs",
  "#case?name=Fails.OnlyTheFirstTime",
  async (page) => {
    await page.getByText("Compare with 2").click();
    await page.getByText("Expected: true").waitFor();
    assert.deepEqual(await page.locator(".columns .row > .pill").allTextContents(), [
      "passed",
      "failed",
    ]);
  },
);

pageTest(
  "results of the first release open",
  "samples",
  "#case?name=Faults.Hangs",
  async (page) => {
    await shownRange(page);
    assert.match(await page.locator(".evidence").textContent(), /Hangon the deviceGuilty kernel/);
  },
);

pageTest(
  "a large trace is drawn and downloaded whole",
  "odd",
  "#case?name=Storm.Launches",
  async (page) => {
    await page.getByText("60,001 events").waitFor();
    assert.equal((await downloaded(page)).filter(({ cat }) => cat === "kernel").length, 30_000);
  },
);

pageTest("markup in names stays text", "odd", "", async (page) => {
  const markup = process.env.MARKUP;
  await page.locator("details.bad a").click();
  assert.equal(await page.locator("h1").textContent(), `Odd.${markup}`);
  await shownRange(page);
  const seen = [];
  for (const key of ["g", "0", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown"]) {
    await page.keyboard.press(key);
    seen.push(await page.locator(".selection").textContent());
  }
  assert.ok(seen.some((text) => text.startsWith(`range ${markup}`)));
  await page.locator("tbody a", { hasText: "kernel <img" }).click();
  await page.getByText("Launched by").waitFor();
  assert.equal(await page.locator("p.mono").textContent(), `kernel ${markup}`);
  assert.equal(await page.locator("img").count(), 0);
});

const explainedCase = "#case?name=LaunchLists.FailsMidway";

pageTest(
  "an explanation leads its case, with the source",
  "explained",
  explainedCase,
  async (page) => {
    const first = page.locator(".evidence > :first-child");
    assert.match(
      await first.textContent(),
      /^wrong-value Expected 3093, got 3094.*written by launch 250/,
    );
    assert.ok(
      (await first.locator(".guilty").textContent()).startsWith("25  out[i] = 3 * in[i] + 1;"),
    );
    assert.equal(await first.locator("p.mono").last().textContent(), process.env.MARKUP);
    assert.equal(await page.getByText("Expected 3093").count(), 1);
    assert.equal(await page.locator("img").count(), 0);
  },
);

pageTest("an explanation leads to its launch in the timeline", "explained", "", async (page) => {
  assert.match(await page.locator("summary .mono").textContent(), /; written by launch 250/);
  const selected = page.locator(".selection", { hasText: /^scan<\.\.\., float.*launch250/ });
  await page.getByText("Show launch 250 in the timeline").click();
  await selected.waitFor();
  const start = Number((await selected.textContent()).match(/start([\d.]+)/)[1]);
  const [from, to] = await shownRange(page);
  assert.ok(from < start && start < to && to - from < 10);

  await page.getByRole("button", { name: "Failure" }).click();
  await page.getByText("Show launch 250 in the timeline").click();
  await selected.waitFor();
  await page.goto(page.url().replace("launch=250", "launch=901"));
  await page.getByText("Launch 901 is not in this trace.").waitFor();
});

pageTest("the launches before a failure have their lines", "explained", "", async (page) => {
  assert.match(
    await page.locator(".evidence .facts").textContent(),
    /^Launches before396 .*\n400 {2}scan<\.\.\., float, \.\.\.> #\w{6} <<<1, 1>>> in clusters of 2, at device_standin.cpp:\d+, called from launch_lists.cpp:\d+$/s,
  );
});

pageTest("kernels of one template are told apart", "explained", "#kernels", async (page) => {
  const labels = (await names(page)).toSorted();
  assert.deepEqual(
    labels.map((label) => label.slice(0, -6)),
    ["scan<..., float, ...> #", "scan<..., int, ...> #"],
  );
  await page.getByRole("searchbox").fill(labels[1].slice(-7));
  assert.deepEqual(await names(page), [labels[1]]);
  await page.locator("tbody a").click();
  await page.getByText("Launched by").waitFor();
  assert.match(
    await page.locator("p.mono").textContent(),
    /^void lib::scan<lib::detail::policy_for<int/,
  );
});

pageTest("coverage leads to the annotated source", "counted", "#coverage", async (page) => {
  const row = page.locator("tbody tr").filter({ hasText: "measured_lines.cu" });
  assert.match(await row.textContent(), /2 of \d+1 of 8/);
  await row.getByRole("link").click();
  const read = page.locator("tr.run").filter({ hasText: "line of element_at" });
  assert.match(await read.textContent(), /3,2009,50032\.0.*8\.0× the ideal sectors/);
  await page.locator("tr.never").filter({ hasText: "line of never_launched" }).waitFor();
});

pageTest(
  "a diff marks the line that grew",
  "counted",
  "#case?name=Stats.MomentsOfARamp",
  async (page) => {
    const card = page.locator("section").filter({ hasText: "Against the base" });
    assert.match(await card.textContent(), /5\.0% more instructions.*9,000 → 9,500.*return in\[/s);
    await card.getByRole("link", { name: `measured_lines.cu:${process.env.READ_LINE}` }).click();
    assert.match(await page.locator("tr[aria-current]").textContent(), /element_at.*9,000 → 9,500/);
  },
);

pageTest("a launch lies under the roofline", "counted", "#roofline", async (page) => {
  const dot = await page.locator("svg circle").boundingBox();
  const roof = await page.locator("svg polyline").last().boundingBox();
  assert.ok(dot.y > roof.y && dot.y < roof.y + roof.height && dot.x > roof.x);
  assert.match(await page.locator("svg title").textContent(), /gather.* in .*: 200 GFLOP\/s/);
  assert.match(await page.locator("tbody tr").textContent(), /bound by DRAM bandwidth.*70%/);
});

pageTest("an edited file shows only its recorded lines", "edited", "#coverage", async (page) => {
  await page.getByRole("link", { name: "measured_lines.cu" }).click();
  await page.getByText("has been edited").waitFor();
  assert.ok(
    (await page.locator("tr.run .code").first().textContent()).startsWith(process.env.MARKUP),
  );
  assert.equal(await page.getByText("line of never_launched").count(), 0);
});

pageTest("a run without device records shows no zeros", "lines", "", async (page) => {
  const figures = await page.locator(".figures").textContent();
  assert.match(figures, /Kernels3GPU busy–Copied–Largest peak–/);
});
