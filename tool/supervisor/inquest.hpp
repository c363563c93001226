#pragma once

#include "tool/replay/debug_session.hpp"
#include "tool/supervisor/run_state.hpp"

namespace gpuharness::cli {

/// What follows the recording of a scope: replays, the lines on the console, and the debugger.
/// `live` is the session that the case has had already, if any.
void hold_inquest(artifacts::Recorded& recorded, const debughooks::LiveSession& live,
                  const config::Settings& settings, RunState& run);

}  // namespace gpuharness::cli
