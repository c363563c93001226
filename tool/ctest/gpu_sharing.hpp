#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/os/text.hpp"
#include "common/protocol/memory_need.hpp"

/// Shares the GPUs among parallel tests through CTest's resource allocation. Each GPU is a resource
/// with one slot for each MiB of its memory, and each test claims what it was measured to need. The
/// test process does the measuring, and selects the GPU that CTest gives it.
namespace gpuharness::ctest {

/// The GPUs that are offered to CTest. They are all of one model. There are none in a run that does
/// not share GPUs.
struct GpuPool {
  os::Strings ids;          ///< The CUDA ordinals of the GPUs.
  std::uint64_t slots = 0;  ///< The MiB of each GPU that tests may claim.
  std::string visible;      ///< ctest's own CUDA_VISIBLE_DEVICES, which the ordinals refer to.
};

/// Reads the output of `gpuharness-probe resources`, which has a line "ORDINAL MIB" for each GPU.
GpuPool parse_gpu_pool(std::string_view listing);

/// Returns the text of the resource file that offers the pool to CTest.
std::string resource_file_text(const GpuPool& pool);

/// The CTest properties with which a test claims its share of the pool.
struct Claim {
  std::string resource_groups;  ///< It is empty if the test claims nothing.
  std::string environment;      ///< One VARIABLE=VALUE for the test process, or nothing.

  bool operator==(const Claim&) const = default;
};

/// `need` is empty for a test that has not been measured yet.
Claim claim_for(const std::optional<protocol::MemoryNeed>& need, const GpuPool& pool);

}  // namespace gpuharness::ctest
