#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>

#include "common/os/text.hpp"

namespace gpuharness::settings {

/// The kinds of shaking that GPUHARNESS_SHAKE can list.
enum class Shake : std::uint32_t { bounds, memory, streams, warps };

constexpr const char* shake_variable = "GPUHARNESS_SHAKE";
inline constexpr std::array shake_names{"bounds", "memory", "streams", "warps"};

inline const char* name_of(Shake kind) { return shake_names.at(static_cast<std::size_t>(kind)); }

/// Gives the value of GPUHARNESS_SHAKE that asks for exactly these kinds.
inline std::string shake_list(const std::set<Shake>& kinds) {
  os::Strings names;
  for (const Shake kind : kinds) names.emplace_back(name_of(kind));
  return names.empty() ? "off" : os::join(names, ",");
}

}  // namespace gpuharness::settings
