// The card that shows an attempt's trace as a timeline, with its buttons.
import { h } from "./dom.js";
import { counted } from "./format.js";
import { Timeline } from "./timeline.js";
import { guiltySlice } from "./timeline_marks.js";
import { isGzipped, loadTrace, traceFile } from "./trace.js";

/**
 * Makes the button that goes to each place of failure in turn.
 * @param {Timeline} timeline
 * @param {import("./trace.js").Slice[]} stops
 */
function failureButton(timeline, stops) {
  let position = -1;
  const button = h("button", {}, "Failure");
  button.addEventListener("click", () => {
    position = (position + 1) % stops.length;
    timeline.goTo(stops[position]);
    if (stops.length > 1) button.textContent = `Failure: place ${position + 1} of ${stops.length}`;
  });
  return stops.length > 0 && button;
}

/**
 * @param {import("./model.js").BlockRange} range
 * @param {string} name
 */
async function download(range, name) {
  const href = URL.createObjectURL(await traceFile(range));
  const extension = isGzipped(range) ? "json.gz" : "json";
  const fileName = name.replace(/[^\w.-]+/g, "_").slice(0, 100);
  h("a", { href, download: `${fileName}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {import("./model.js").Attempt} attempt
 * @param {string} name The name of the case, which a download takes as its file name.
 * @param {{labelOf: import("./kernel_labels.js").Labeller, heading?: string, launch?: number, fault: import("./model.js").Result["fault"]}} options
 *   `launch` is the number of a launch to select at once.
 */
export async function timelineCard(
  attempt,
  name,
  { labelOf, heading = "Timeline", launch, fault },
) {
  const range = attempt.trace;
  if (!range)
    return h(
      "p",
      "card dim",
      attempt.noTrace ? `No timeline: ${attempt.noTrace}` : "No trace was kept.",
    );
  const trace = await loadTrace(range, labelOf);
  const guilty = guiltySlice(trace, fault);
  if (guilty) {
    guilty.blame = fault?.error === "hang" ? "hung" : "faulted";
    trace.guilty = guilty;
  }
  const timeline = new Timeline(trace);
  if (launch) timeline.goToLaunch(launch);
  const button = (/** @type {string} */ text, /** @type {() => void} */ click, label = text) =>
    h("button", { click, "aria-label": label }, text);
  return h(
    "section",
    "card timeline stack tight",
    h(
      "div",
      "row",
      h("h2", {}, heading),
      h(
        "span",
        "dim grow",
        counted(trace.count, "event") + (trace.cut ? "; the download has the rest" : ""),
      ),
      button("−", () => timeline.zoom(2), "Zoom out"),
      button("+", () => timeline.zoom(0.5), "Zoom in"),
      button("GPU work", () => timeline.showDeviceWork()),
      button("Whole case", () => timeline.show(0, trace.end)),
      failureButton(timeline, guilty ? [guilty, ...trace.failures] : trace.failures),
      button("Download for Perfetto", () => download(range, name)),
    ),
    timeline.viewport,
    timeline.details,
  );
}
