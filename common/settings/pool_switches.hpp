#pragma once

#include "common/settings/settings.hpp"

namespace gpuharness::settings {

/// The variables that turn memory pools off, if the settings ask for that. A library's own switch
/// is left out if the user has set it. <gpuharness/pools.hpp> reads GPUHARNESS_POOLS.
inline os::Variables pool_switches(const Settings& settings) {
  if (!settings.bypasses_pools()) return {};
  os::Variables switches{{"PYTORCH_NO_CUDA_MEMORY_CACHING", "1"},
                         {"GTEST_CUDF_RMM_MODE", "cuda"},
                         {"XLA_PYTHON_CLIENT_ALLOCATOR", "platform"}};
  std::erase_if(switches, [](const auto& entry) { return os::env(entry.first).has_value(); });
  switches["GPUHARNESS_POOLS"] = "off";
  return switches;
}

}  // namespace gpuharness::settings
