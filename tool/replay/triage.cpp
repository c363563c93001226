#include "tool/replay/triage.hpp"

#include <unistd.h>

#include "tool/debugger/debugger.hpp"
#include "tool/debugger/stop_choice.hpp"
#include "tool/debugger/tool_output.hpp"
#include "tool/debugger/tools.hpp"

namespace gpuharness::replay {
namespace {

using analysis::Fault;

constexpr const char* out_of_time = "the replay ran out of time; `gpuharness triage` takes longer";
constexpr const char* needs_lineinfo = "nvcc -lineinfo would add the source line";

bool faulted(const ReplayResult& rehearsal) { return rehearsal.scope && rehearsal.scope->fault; }

void add_sanitizer_report(const Replayer& replayer, Reach reach, const os::Path& folder,
                          Fault& fault) {
  const auto sanitizer = debugger::find_cuda_tool("compute-sanitizer");
  if (!sanitizer) {
    fault.replay = "compute-sanitizer is not installed; it would add the line and address";
    return;
  }
  const ReplayResult checked =
      replayer.run(reach, protocol::pass::Step{},
                   {*sanitizer, "--show-backtrace=device", "--report-api-errors=no",
                    "--strip-paths=no", "--print-limit=1"});
  os::write_file(folder / "sanitizer.txt", checked.output);
  // It also stops at bad accesses that the hardware lets pass, which may be another kernel's.
  if (faulted(checked) && checked.scope->fault->launch != fault.launch) {
    fault.replay = "compute-sanitizer stops at an error in an earlier launch; see sanitizer.txt";
  } else if (!debugger::tool_output::read_sanitizer(checked.output, fault)) {
    fault.replay =
        checked.exit ? "compute-sanitizer names no line; see sanitizer.txt" : out_of_time;
  } else if (fault.line == 0) {
    fault.replay = needs_lineinfo;
  }
}

void triage_fault(results::Attempt& attempt, const settings::Settings& settings) {
  std::optional<Fault>& known = attempt.result.fault;
  const Replayer replayer(attempt.result, settings);
  const ReplayResult stepped = step_to_fault(replayer);
  if (!faulted(stepped) || stepped.scope->fault->launch == 0) {
    if (!known) return;
    known->replay = !stepped.exit      ? out_of_time
                    : faulted(stepped) ? "in the replay the fault did not come from a kernel launch"
                                       : "the fault did not recur with a wait after each launch, "
                                         "which points to a race between streams or threads";
    return;
  }
  const auto& scope = *stepped.scope;
  Fault& fault = known.emplace(Fault{.error = stepped.names.text(scope.fault->error)});
  const journal::Launch& launch = scope.last_launches.back();
  fault.launch = scope.fault->launch;
  if (launch.is_graph == 0 || launch.number != fault.launch) {
    fault.kernel = debugger::kernel_of(scope, stepped.names, fault.launch);
  }
  if (!debugger::tool_output::read_assertion(stepped.output, fault)) {
    add_sanitizer_report(replayer, stepped.reach, attempt.folder, fault);
  }
  if (fault.kernel.empty()) fault.candidates = {stepped.names.kernel(launch)};
}

void triage_hang(results::Attempt& attempt, settings::Settings settings) {
  Fault& fault = *attempt.result.fault;
  if (fault.gpu_idle) return;
  const Replayer replayer(attempt.result, settings);
  const os::ScratchDir scratch;
  settings.debug_script = scratch.path() / "where.gdb";
  os::write_file(settings.debug_script, "set width 0\nset filename-display absolute\nbacktrace\n");
  const auto plan = plan_for_hang(attempt.result);
  for (const Reach reach : {Reach::alone, Reach::original_order}) {
    settings.replay_limit = replayer.time_left();
    debugger::Debugger debugger(settings);
    const auto outcome =
        debugger.launch(replayer.command(reach, plan), plan, describe_hang(attempt.result));
    os::write_file(attempt.folder / "hang.txt", debugger.transcript());
    if (outcome == debugger::Debugger::Outcome::stopped) {
      if (fault.kernel.empty()) fault.candidates.clear();
      debugger::tool_output::read_backtrace(debugger.transcript(), fault);
      fault.replay = fault.line == 0 ? needs_lineinfo : "";
      return;
    }
    const bool late = replayer.time_left() <= os::Seconds(0);
    fault.replay = late ? out_of_time : "in the replay no kernel was running; see hang.txt";
    if (late || !replayer.can_widen()) return;
  }
}

}  // namespace

ReplayResult step_to_fault(const Replayer& replayer) {
  return replayer.reproduce(faulted, protocol::pass::Step{});
}

protocol::pass::InterruptKernel plan_for_hang(const results::Result& result) {
  // Without device records, all that is known is that the launches ended with the last.
  const bool known = result.fault->launch != 0;
  return {.launch = known ? result.fault->launch : result.totals.launches,

          .after_seconds = known ? 0.5 : 2.0,
          .wait_for_earlier_work = known};
}

void triage(results::Attempt& attempt, const settings::Settings& settings) {
  std::optional<Fault>& fault = attempt.result.fault;
  try {
    if (fault && fault->is_hang()) {
      triage_hang(attempt, settings);
    } else {
      triage_fault(attempt, settings);
    }
  } catch (const std::exception& error) {
    const std::string message = std::string("the replay failed: ") + error.what();
    if (!fault) return os::say(STDERR_FILENO, message);
    fault->replay = message;
  }
  try {
    if (fault) attempt.save();
  } catch (const std::exception& error) {
    os::say(STDERR_FILENO, error.what());
  }
}

}  // namespace gpuharness::replay
