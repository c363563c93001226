#pragma once

#include <array>

#include "harness/intercept/driver.hpp"

namespace gpuharness::shake {

enum class Place {
  device,
  managed,
  pinned,  ///< Device memory whose copies the program has made synchronous counts as pinned too.
  pageable,
};

/// Says where an address lies. The address 0 stands for a CUDA array or a batch.
inline Place place_of(const intercept::Driver& driver, CUdeviceptr address) {
  if (address == 0) return Place::device;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_SYNC_MEMOPS};
  unsigned type = CU_MEMORYTYPE_DEVICE;
  unsigned is_managed = 0;
  unsigned is_synchronous = 0;
  std::array<void*, 3> values{&type, &is_managed, &is_synchronous};
  const intercept::InternalCalls internal;
  driver.call("cuPointerGetAttributes", 3U, attributes.data(), values.data(), address);
  if (type == 0) return Place::pageable;
  if (is_managed != 0) return Place::managed;
  return type == CU_MEMORYTYPE_DEVICE && is_synchronous == 0 ? Place::device : Place::pinned;
}

/// A memory pool may be that of another GPU, or of the host.
inline bool is_on(const intercept::Driver& driver, CUdeviceptr address, CUdevice device) {
  const intercept::InternalCalls internal;
  int ordinal = -1;
  driver.call("cuPointerGetAttribute", &ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address);
  return ordinal == device && place_of(driver, address) == Place::device;
}

}  // namespace gpuharness::shake
