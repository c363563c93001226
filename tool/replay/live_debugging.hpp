#pragma once

#include <sys/types.h>

#include <string>

#include "common/protocol/messages.hpp"
#include "tool/results/store.hpp"

/// Stops in a kernel of a test process that is still running, which needs no replay. Where that is
/// not possible, the pass in debugger_stop.cpp replays the case instead.
namespace gpuharness::replay {

constexpr const char* no_kernel_stop_message =
    "the debugger was armed, but no kernel stop came; `gpuharness doctor` checks the set-up";

/// What came of a case's request for a debugger.
struct LiveSession {
  /// The user has had the debugger, or a replay could not have one either.
  bool makes_replay_needless = false;
  std::string transcript;  ///< What an unattended session printed.
};

/// Attaches cuda-gdb to a test process that is holding a launch, and blocks until it has closed. It
/// says what happened, whatever that was, and does not throw.
LiveSession debug_live(pid_t pid, const protocol::StopRequest& request,
                       const settings::Settings& settings);

/// Keeps a transcript in the attempt's folder if it has one, beside any earlier transcripts. It
/// does not throw.
void save_transcript(results::Attempt& attempt, const std::string& transcript);

}  // namespace gpuharness::replay
