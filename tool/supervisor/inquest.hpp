#pragma once

#include "tool/replay/debug_session.hpp"
#include "tool/supervisor/run_state.hpp"

namespace gpuharness::supervisor {

/// What follows the recording of a scope: replays, the lines on the console, and the debugger.
/// `live` is the session that the case has had already, if any.
void hold_inquest(results::Recorded& recorded, const replay::LiveSession& live,
                  const settings::Settings& settings, RunState& run);

}  // namespace gpuharness::supervisor
