#pragma once

#include <cuda.h>

#include <span>

#include "common/journal/records.hpp"

namespace gpuharness::intercept {

/// Gives the size of a cluster in blocks, or zeros if the launch does not ask for clusters.
inline journal::Dim3 cluster_size_in(const CUlaunchConfig& config) {
  journal::Dim3 size{};
  if (config.attrs == nullptr) return size;
  for (const CUlaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    if (attribute.id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) continue;
    const auto& asked = attribute.value.clusterDim;
    size = {asked.x, asked.y, asked.z};
  }
  return size;
}

}  // namespace gpuharness::intercept
