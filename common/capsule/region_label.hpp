#pragma once

#include "common/capsule/capsule.hpp"
#include "common/os/text.hpp"

namespace gpuharness::capsule {

/// Gives "allocation 2" or "the variable a::table".
inline std::string region_label(const Region& region) {
  return region.is_variable() ? "the variable " + os::demangle_if_short(region.name) : region.name;
}

}  // namespace gpuharness::capsule
