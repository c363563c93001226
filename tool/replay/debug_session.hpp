#pragma once

#include "common/protocol/messages.hpp"
#include "tool/debugger/stop_choice.hpp"
#include "tool/results/store.hpp"

/// The two routes into a kernel. Both say what happened, whatever it was, and do not throw.
namespace gpuharness::replay {

struct LiveSession {
  bool settled = false;  ///< If not, a replay should be tried.
  std::string transcript;
};

/// Attaches to a test process that is holding a launch.
LiveSession debug_live(pid_t pid, const protocol::StopRequest& request,
                       const settings::Settings& settings);

/// Replays a recorded case under the debugger. Returns whether it stopped in a kernel.
bool debug_replay(const results::Attempt& attempt, const debugger::StopWish& wish,
                  const settings::Settings& settings);

void save_transcript(const results::Attempt& attempt, const std::string& transcript);

}  // namespace gpuharness::replay
