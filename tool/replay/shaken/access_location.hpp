#pragma once

#include "tool/replay/replayer.hpp"

namespace gpuharness::replay {

struct LocatedAccess {
  std::optional<analysis::Finding> finding;
  protocol::AccessReport report;
  std::string why_not;  ///< Why there is no finding. It is empty if no kernel made such an access.
};

/// Replays a case that was shaken with `bounds`, and finds the first launch in which a kernel
/// leaves its allocations. `request` needs no report file.
LocatedAccess locate_access(const results::Result& result, const Replayer& replayer,
                            Selection selection, protocol::pass::LocateAccess request);

}  // namespace gpuharness::replay
