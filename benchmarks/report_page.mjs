// Prints, as JSON, how long a page takes to open and how smoothly its largest timeline pans.
// benchmarks/report_scale.py runs it.
import { launch, open } from "../tests/browser/browser.mjs";

const [file, stormName] = process.argv.slice(2);
const browser = await launch();
const page = await open(browser, file);
await page.locator("tbody tr").first().waitFor();
const openMs = await page.evaluate(() => performance.now());

await page.evaluate((name) => (location.hash = `#case?name=${name}`), stormName);
const asked = Date.now();
await page.locator("canvas[aria-description]").waitFor();
const timelineMs = Date.now() - asked;

/**
 * The time from each frame to the next, with one step of panning in each.
 * @param {number} zooms Presses of W first.
 * @returns {Promise<number[]>}
 */
const pan = (zooms) =>
  page.locator("canvas").evaluate(async (canvas, presses) => {
    for (const key of ["0", ...Array(presses).fill("w")])
      canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
    const gaps = [];
    for (let frame = 0, last = await new Promise(requestAnimationFrame); frame < 120; ++frame) {
      canvas.dispatchEvent(new WheelEvent("wheel", { deltaX: frame % 40 < 20 ? 8 : -8 }));
      const now = await new Promise(requestAnimationFrame);
      gaps.push(now - last);
      last = now;
    }
    return gaps;
  }, zooms);

const frameMs = [...(await pan(1)), ...(await pan(10)), ...(await pan(20))];
const events = await page.locator(".timeline .dim").first().textContent();
console.log(JSON.stringify({ openMs, timelineMs, frameMs, events, troubles: page.troubles }));
await browser.close();
