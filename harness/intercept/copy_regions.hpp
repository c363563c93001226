#pragma once

#include "harness/intercept/calls.hpp"

/// The memory that a pitched copy reads and writes.
namespace gpuharness::intercept {

inline std::uint64_t start_of(CUmemorytype type, const void* host, CUdeviceptr device,
                              std::uint64_t offset) {
  if (type == CU_MEMORYTYPE_ARRAY) return 0;
  return (type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uint64_t>(host) : device) + offset;
}

/// `Shape` is CUDA_MEMCPY2D or CUDA_MEMCPY3D.
template <class Shape>
CopyCall regions_of(const Shape& shape) {
  CopyCall call{{0, shape.WidthInBytes, shape.Height, shape.dstPitch},
                {0, shape.WidthInBytes, shape.Height, shape.srcPitch}};
  std::uint64_t to = shape.dstY * shape.dstPitch + shape.dstXInBytes;
  std::uint64_t from = shape.srcY * shape.srcPitch + shape.srcXInBytes;
  if constexpr (requires { shape.Depth; }) {
    call.to.slices = call.from.slices = shape.Depth;
    call.to.slice_pitch = shape.dstPitch * shape.dstHeight;
    call.from.slice_pitch = shape.srcPitch * shape.srcHeight;
    to += shape.dstZ * call.to.slice_pitch;
    from += shape.srcZ * call.from.slice_pitch;
  }
  call.to.start = start_of(shape.dstMemoryType, shape.dstHost, shape.dstDevice, to);
  call.from.start = start_of(shape.srcMemoryType, shape.srcHost, shape.srcDevice, from);
  return call;
}

}  // namespace gpuharness::intercept
