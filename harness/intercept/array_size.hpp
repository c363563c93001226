#pragma once

#include <cuda.h>

#include <algorithm>
#include <cstdint>

namespace gpuharness::intercept {

/// The bytes of a CUDA array's elements, over all its mipmap levels and without padding. A
/// compressed or video format is taken to have a byte for each channel.
inline std::uint64_t array_bytes(const CUDA_ARRAY3D_DESCRIPTOR& array, unsigned levels = 1) {
  // Such an array gets its memory from cuMemCreate.
  if ((array.Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)) != 0) return 0;

  const auto is_one_of = [&](auto... formats) { return ((array.Format == formats) || ...); };
  std::uint64_t element_bytes = array.NumChannels;
  if (is_one_of(CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_HALF))
    element_bytes *= 2;
  if (is_one_of(CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, CU_AD_FORMAT_FLOAT))
    element_bytes *= 4;

  const bool depth_counts_layers =
      (array.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) != 0;
  const std::uint64_t longest =
      std::max({array.Width, array.Height, depth_counts_layers ? 0 : array.Depth});
  std::uint64_t elements = 0;
  for (unsigned level = 0; level < std::clamp(levels, 1U, 63U) && longest >> level > 0; ++level) {
    const auto halved = [](std::uint64_t extent, unsigned times) {
      return std::max<std::uint64_t>(extent >> times, 1);
    };
    elements += halved(array.Width, level) * halved(array.Height, level) *
                halved(array.Depth, depth_counts_layers ? 0 : level);
  }
  return elements * element_bytes;
}

}  // namespace gpuharness::intercept
