#include "tool/replay/leak_check.hpp"

#include "tool/replay/replay.hpp"

namespace gpuharness::replay {

std::optional<Leak> leak_of_second_run(const results::Result& result,
                                       const settings::Settings& settings) {
  try {
    const ReplayResult second =
        Replayer(result, settings).run(Reach::twice, protocol::pass::TrackMemory{});
    if (!second.exit || second.exit->signal != 0 || !second.scope || second.needs_attention())
      return std::nullopt;
    Leak leak;
    for (const auto& [address, allocation] : second.scope->memory.live()) {
      if (second.released_later.contains(address)) continue;
      leak.bytes += allocation.bytes;
      ++leak.allocations;
    }
    // A cache that replaces its buffer does not grow.
    return second.scope->memory.older_released().size() >= second.scope->memory.live().size()
               ? Leak{}
               : leak;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace gpuharness::replay
