#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/os/text.hpp"
#include "harness/intercept/allocation_tracker.hpp"

/// Works out from a launch's arguments which device memory it can reach.
namespace gpuharness::debughooks {

using Blocks = intercept::AllocationTracker::BlocksByAddress;

struct LaunchBuffer {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  std::string element_type;  ///< Empty if it is not known, as for a pointer inside a struct.
  std::size_t argument = 0;  ///< The argument that points to it, counted from 1, or 0 for none.
};

/// A buffer runs from where an argument points to the end of that allocation, or to the start of
/// the next buffer in it. If no argument points into any of the `blocks`, as with a graph, all of
/// them are taken to be reachable. `types` are the kernel's parameter types, if they are known.
std::vector<LaunchBuffer> reachable_buffers(const std::vector<std::string_view>& arguments,
                                            const os::Strings& types, const Blocks& blocks);

/// Hashes a buffer's content. Addresses differ from run to run, so a pointer into one of the
/// `blocks` counts by which allocation and offset it points to.
std::uint64_t address_independent_digest(std::string content, const Blocks& blocks);

}  // namespace gpuharness::debughooks
