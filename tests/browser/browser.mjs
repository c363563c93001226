// Opens a report from disk in headless Chromium, with no network.
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM });

/**
 * The page that this returns has a list, `troubles`, which collects script errors, dialogs and any
 * request that leaves the file.
 */
export async function open(browser, file, hash = "", options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 900 },
    offline: true,
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  const page = Object.assign(await context.newPage(), { troubles: [] });
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => page.troubles.push(error.message));
  page.on("console", (message) => message.type() === "error" && page.troubles.push(message.text()));
  page.on("dialog", (dialog) => page.troubles.push(dialog.message()));
  page.on(
    "request",
    (request) => /^(file|data|blob):/.test(request.url()) || page.troubles.push(request.url()),
  );
  await page.goto(pathToFileURL(file).href + hash);
  return page;
}
