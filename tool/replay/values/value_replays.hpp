#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "common/protocol/value_passes.hpp"
#include "tool/replay/replayer.hpp"

namespace gpuharness::replay {

namespace trace = protocol::trace;

/// Runs one replay of the pass TraceValue. It gives nothing if the process ended without a report,
/// as altered data may make it do. Unit tests give a function that imitates a program.
using RunTrace = std::function<std::optional<trace::Report>(protocol::pass::TraceValue)>;

/// A RunTrace throws this once the time for all replays is used up.
struct OutOfTime : std::runtime_error {
  OutOfTime() : std::runtime_error("the replays ran out of time") {}
};

/// `replayer` must outlive the function.
RunTrace traces_through(const Replayer& replayer, Selection selection);

}  // namespace gpuharness::replay
