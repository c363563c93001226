// Loads traces with Chrome DevTools' engine and prints, as JSON, what it makes of each.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

await import("@paulirish/trace_engine/analyze-trace.mjs"); // Supplies the browser's DOMRect.
const { TraceModel } = await import("@paulirish/trace_engine/models/trace/trace.js");

const summaries = [];
for (const path of process.argv.slice(2)) {
  const bytes = readFileSync(path);
  const { traceEvents } = JSON.parse(path.endsWith(".gz") ? gunzipSync(bytes) : bytes);
  const model = TraceModel.Model.createWithAllHandlers();
  await model.parse(traceEvents);
  const { Renderer } = model.parsedTrace().data;
  const threads = [...Renderer.processes.values()].flatMap((each) => [...each.threads.values()]);
  // The engine leaves a slice out of its tree if it does not nest.
  const placed = threads
    .flatMap((thread) => thread.entries)
    .filter((e) => Renderer.entryToNode.has(e));
  summaries.push({
    slices: placed.filter((event) => event.ph === "X").length,
    kernels: placed.filter((event) => event.cat === "kernel").length,
    threads: threads.map((thread) => thread.name),
  });
}
console.log(JSON.stringify(summaries));
