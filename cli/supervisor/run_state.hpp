#pragma once

#include "cli/supervisor/console.hpp"
#include "cli/supervisor/deadlines.hpp"
#include "cli/supervisor/progress.hpp"
#include "cli/supervisor/replay_quota.hpp"
#include "harness/os/orphans.hpp"

namespace gpuharness::cli {

/// What lasts from one test process of a run to the next.
struct RunState {
  Console console;
  Deadlines deadlines;
  Progress progress;
  ReplayQuota replays;
  os::Orphans orphans;
};

}  // namespace gpuharness::cli
