#pragma once

#include <cuda.h>

#include <algorithm>
#include <cstdint>

namespace gpuharness::intercept {

/// A video format is taken to have a byte for each channel.
inline std::uint64_t bits_of_an_element(const CUDA_ARRAY3D_DESCRIPTOR& array) {
  const auto is = [&](auto... formats) { return ((array.Format == formats) || ...); };
  const auto is_between = [&](auto first, auto last) {
    return array.Format >= first && array.Format <= last;
  };
  if (is(CU_AD_FORMAT_BC1_UNORM, CU_AD_FORMAT_BC1_UNORM_SRGB, CU_AD_FORMAT_BC4_UNORM,
         CU_AD_FORMAT_BC4_SNORM))
    return 4;
  if (is_between(CU_AD_FORMAT_BC2_UNORM, CU_AD_FORMAT_BC7_UNORM_SRGB)) return 8;
  const std::uint64_t channels = array.NumChannels;
  if (is(CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32, CU_AD_FORMAT_FLOAT))
    return 32 * channels;
  const bool has_16_bits =
      is(CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_HALF) ||
      is_between(CU_AD_FORMAT_UNORM_INT16X1, CU_AD_FORMAT_UNORM_INT16X4) ||
      is_between(CU_AD_FORMAT_SNORM_INT16X1, CU_AD_FORMAT_SNORM_INT16X4);
  return (has_16_bits ? 16 : 8) * channels;
}

/// The bytes of a CUDA array's elements, over all its mipmap levels and without padding.
inline std::uint64_t array_bytes(const CUDA_ARRAY3D_DESCRIPTOR& array, unsigned levels = 1) {
  // Such an array gets its memory from cuMemCreate.
  if ((array.Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)) != 0) return 0;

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
  return elements * bits_of_an_element(array) / 8;
}

inline std::uint64_t array_bytes(const CUDA_ARRAY_DESCRIPTOR& array) {
  return array_bytes(
      CUDA_ARRAY3D_DESCRIPTOR{array.Width, array.Height, 0, array.Format, array.NumChannels});
}

}  // namespace gpuharness::intercept
