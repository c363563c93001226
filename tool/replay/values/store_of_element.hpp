#pragma once

#include <cstdint>

#include "common/protocol/value_passes.hpp"
#include "tool/analysis/findings.hpp"
#include "tool/replay/replayer.hpp"

namespace gpuharness::replay {

/// Replays `result` once more, to see how the case's launch `finding.launch` writes the `width`
/// bytes at `place`, which are at most 8. It sets the finding's kernel, line and thread as far as
/// they are found, and adds to its details. It throws only as Replayer::run does.
void describe_store(const Replayer& replayer, Selection selection, const results::Result& result,
                    protocol::trace::Place place, std::uint64_t width, analysis::Finding& finding);

}  // namespace gpuharness::replay
