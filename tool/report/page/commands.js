// Chooses the commands that rerun, debug and triage an attempt on the reader's machine.
import { commandLine } from "./dom.js";

/**
 * Whether the page was opened as a file below the artifact folder in which the attempt lies. The
 * absolute paths of the recording machine are then those of the reader's.
 * @param {import("./model.js").Details} details
 */
function isOpenedInPlace({ in_place: inPlace }) {
  if (!inPlace.root || location.protocol !== "file:") return false;
  // A percent sign that starts no escape stands for itself.
  const path = location.pathname.replace(/(%[0-9a-f]{2})+/gi, (escapes) => {
    const bytes = escapes.split("%").slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => parseInt(byte, 16)));
  });
  return path.startsWith(inPlace.root.replace(/\/*$/, "/"));
}

/** @param {import("./model.js").Details} details */
export function rerunLine(details) {
  if (details.rerun_from_build && !isOpenedInPlace(details))
    return commandLine("Rerun", details.rerun_from_build, "Run this at the top of the build tree.");
  return details.result.rerun !== "" && commandLine("Rerun", details.result.rerun);
}

/**
 * @param {import("./model.js").Details} details
 * @param {"debug" | "triage"} command
 */
export function replayLine(details, command) {
  const label = command === "debug" ? "Debug" : "Triage";
  if (isOpenedInPlace(details)) return commandLine(label, details.in_place[command]);
  const where = "Run this in your checkout, with the artifact folder unpacked in it.";
  return commandLine(label, details[command], where);
}

/**
 * Whether `gpuharness debug` has a kernel to stop in. It refuses a hang on the host.
 * @param {import("./model.js").Details} details
 */
export const isDebuggable = ({ result, is_setup: isSetup }) =>
  !isSetup && result.totals.launches > 0 && !result.fault?.gpu_idle;
