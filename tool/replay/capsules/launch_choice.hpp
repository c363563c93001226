#pragma once

#include <optional>

#include "common/capsule/capsule.hpp"
#include "tool/results/result.hpp"

namespace gpuharness::replay {

/// The launch of a recorded case that is to become a capsule.
struct LaunchChoice {
  std::uint64_t launch = 0;
  std::string why;  ///< It is empty if the user has named a launch that nothing blames.
  capsule::BlamedStore store;
};

/// Takes the launch that is `wanted`, or else the one that the result blames, or else the last one
/// before the failure. Throws std::runtime_error, which says why there is none.
LaunchChoice choose_launch(const results::Result& result, std::optional<std::uint64_t> wanted);

}  // namespace gpuharness::replay
