#pragma once

#include <string>

#include "common/protocol/passes.hpp"
#include "debughooks/supervisor_link.hpp"

/// Runs in the test process and holds the one launch that a debugger is to stop in. Launches are
/// counted here because a debugger takes many milliseconds over each that it has to pass.
namespace gpuharness::debughooks::launch_gate {

struct Plan {
  std::uint64_t stop_at = 0;
  bool for_ide = false;
  std::string description;
  double interrupt_after = 0;
  bool drain_first = true;
  bool step = false;
  bool track_memory = false;
  bool scan = false;
};

/// For a supervised process. Throws std::runtime_error.
void install(SupervisorLink& supervisor, const settings::Settings& settings);

/// For a replay. Throws std::runtime_error.
void install(const protocol::Pass& pass, const settings::Settings& settings);

void begin_case(const std::string& name, bool is_replay_target);
void end_case();

/// Stops the case's next launch. Only the first call in a case counts. `cause` completes
/// "the first launch after ...".
void arm(const std::string& cause);

}  // namespace gpuharness::debughooks::launch_gate
