#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "common/journal/records.hpp"
#include "common/protocol/capsule_pass.hpp"
#include "common/protocol/comparison_pass.hpp"
#include "common/protocol/invocation.hpp"
#include "common/protocol/shake_passes.hpp"
#include "common/protocol/value_passes.hpp"

/// A replay runs a recorded case again in a fresh process, with tracing off, to answer one
/// question. Each kind of replay is a *pass*, and is declared here with its parameters. Its half in
/// the test process is in debughooks/replay_passes.cpp, and its half in the tool is a file in
/// tool/replay.
namespace gpuharness::protocol {
namespace pass {

/// Records the case's launches and failures, and changes nothing.
struct Rerun {
  static constexpr const char* name = "rerun";
  void fields(auto& /*visit*/) {}
};

/// Waits for the device around each launch of the case, and ends the process at the first fault.
/// The journal then names the launch that faulted, and holds the allocations before it.
struct Step {
  static constexpr const char* name = "step";
  void fields(auto& /*visit*/) {}
};

/// Steps like Step, and records a journal::MemorySnapshot of what each launch changed.
struct SnapshotMemory {
  static constexpr const char* name = "snapshot-memory";
  void fields(auto& /*visit*/) {}
};

/// Records every allocation of the process with its stack, and every release.
struct TrackMemory {
  static constexpr const char* name = "track-memory";
  void fields(auto& /*visit*/) {}
};

/// Holds one launch of the case, so that a debugger can stop at the entry of its kernel.
struct StopAtLaunch {
  static constexpr const char* name = "stop-at-launch";
  std::uint64_t launch = 0;
  std::string description;  ///< Tells the user which launch it is and why it was chosen.
  /// Pause until an IDE attaches. Otherwise the process is taken to run under cuda-gdb already.
  bool for_ide = false;
  /// If it is not empty, the launch's arguments are written to this file for cuda-gdb to show.
  std::string arguments_file;
  /// How long cuda-gdb may take from the kernel's entry to a store, or 0 if it stays at the entry.
  double seek_seconds = 0;
  void fields(auto& visit) { visit(launch, description, for_ide, arguments_file, seek_seconds); }
};

/// Sends the process SIGINT some time after one launch of the case, at which cuda-gdb moves its
/// focus to whichever kernel is still running.
struct InterruptKernel {
  static constexpr const char* name = "interrupt-kernel";
  std::uint64_t launch = 0;
  double after_seconds = 0;
  bool wait_for_earlier_work = true;
  std::string arguments_file;  ///< As in StopAtLaunch.
  void fields(auto& visit) { visit(launch, after_seconds, wait_for_earlier_work, arguments_file); }
};

/// Only selects the case. No CUDA call is intercepted, so that another tool has the driver to
/// itself.
struct UnderOtherTool {
  static constexpr const char* name = "under-other-tool";
  void fields(auto& /*visit*/) {}
};

/// Counts what each source line of the case's kernels does, as GPUHARNESS_DETAIL=lines would.
struct CountLines {
  static constexpr const char* name = "count-lines";
  void fields(auto& /*visit*/) {}
};

/// Reads the hardware counters, as GPUHARNESS_DETAIL=counters would.
struct ReadCounters {
  static constexpr const char* name = "read-counters";
  /// The launches to measure, as launch_key() gives them. If there are none, one of each shape is.
  os::Strings launches;
  void fields(auto& visit) { visit(launches); }

  /// `nth` counts only the launches of this kernel, from 1, so other threads' do not shift it.
  static std::string launch_key(std::string_view symbol, std::uint64_t nth) {
    return (std::to_string(nth) + ":").append(symbol);
  }
};

}  // namespace pass

using Pass = std::variant<pass::Rerun, pass::Step, pass::SnapshotMemory, pass::TrackMemory,
                          pass::StopAtLaunch, pass::InterruptKernel, pass::UnderOtherTool,
                          pass::TraceValue, pass::CompareBuilds, pass::Reshake, pass::LocateAccess,
                          pass::CountLines, pass::ReadCounters, pass::ExtractLaunch>;

/// What the tool asks of a replay. It is passed in the file that `replay_variable` names.
struct ReplayRequest {
  Pass pass;
  CaseRef target;
  std::string journal;  ///< The file to record into. Empty if nobody will read the records.
  /// The path of a program that is not attached. The harness is then preloaded into any tool that
  /// starts the program too, and must act only in the program itself.
  std::string unattached_program;
  /// If it is not empty, the process runs only these of the cases that its arguments select.
  os::Strings only_cases;

  /// If the children of the case are replayed too, this is the file with the request for them, and
  /// `child_preload` is the library that they need.
  std::string child_request;
  std::string child_preload;
  /// This is such a request. Each child adds a hyphen and its pid to `journal`.
  bool is_for_children = false;

  void fields(auto& visit) {
    visit(pass, target, journal, unattached_program, only_cases, child_request, child_preload,
          is_for_children);
  }
};

}  // namespace gpuharness::protocol
