#pragma once

#include "tool/supervisor/console.hpp"
#include "tool/supervisor/deadlines.hpp"
#include "tool/supervisor/injection.hpp"
#include "tool/supervisor/progress.hpp"
#include "tool/supervisor/replay_quota.hpp"
#include "tool/support/orphans.hpp"

namespace gpuharness::supervisor {

/// What lasts from one test process of a run to the next.
struct RunState {
  Console console;
  Deadlines deadlines;
  Progress progress;
  ReplayQuota replays{"faults"};
  ReplayQuota leak_checks{"leaks"};
  support::Orphans orphans;
  std::optional<settings::Settings> settings;  ///< None until a process has greeted.
  std::uint64_t bytes_written = 0;
  bool in_mpi_job = false;  ///< Then nothing is replayed or resumed.

  /// Under `gpuharness run`, for the case that the program is not attached.
  std::optional<Injection> injection;
  bool unattached() const { return injection && injection->answered(); }

  /// The first greeting of a benchmark program, and the pass that it is in.
  std::optional<protocol::Hello> benchmark;
  protocol::BenchmarkPass pass;
  std::function<void(const results::Result&)> on_result;
};

}  // namespace gpuharness::supervisor
