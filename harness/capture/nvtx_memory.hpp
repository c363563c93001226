#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/intercept/pool_listener.hpp"

namespace gpuharness::capture::nvtx {

/// The start of what NVTX passes to a tool for each of its extensions. CUDA 12's headers lack it.
struct Extension {
  struct Slots {
    std::size_t id;
    std::size_t count;
    std::intptr_t* functions;
  };
  std::uint16_t nvtx_version;
  std::uint16_t size;
  std::uint16_t module;
  std::uint16_t revision;
  std::size_t segment_count;
  Slots* segments;
};

/// Does nothing unless the extension is that of nvToolsExtMem.h.
void install_memory_annotations(const Extension& extension, intercept::PoolListener& listener);

}  // namespace gpuharness::capture::nvtx
