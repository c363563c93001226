#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/os/text.hpp"
#include "debughooks/element_types.hpp"
#include "debughooks/typed_arguments.hpp"
#include "harness/intercept/allocation_tracker.hpp"

/// Works out from a launch's arguments which device memory it can reach.
namespace gpuharness::debughooks {

using Blocks = intercept::AllocationTracker::BlocksByAddress;

/// Gives null if `address` is in none of the blocks.
const Blocks::value_type* block_holding(const Blocks& blocks, std::uint64_t address);

/// Gives "allocation 2 (4096 bytes)".
std::string allocation_text(const Blocks::mapped_type& block);

struct LaunchBuffer {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  std::string element_type;  ///< The name of `element`, or empty.
  std::size_t argument = 0;  ///< The argument that leads to it, counted from 1, or 0 for none.
  const debuginfo::Type* element = nullptr;  ///< It is null if the pointer has no known type.
  /// The pointer as the kernel would write it, such as "rows.data[2]", as far as names are known.
  std::string path;
};

struct ReachableBuffers {
  /// In the order in which the arguments lead to them, which does not depend on addresses.
  std::vector<LaunchBuffer> buffers;
  bool is_cut_short = false;  ///< Device memory holds more pointers than were followed.
};

/// Gives the bytes at a device address, or none if they cannot be read.
using MemoryReader = std::function<std::string(std::uint64_t address, std::uint64_t bytes)>;

/// A buffer runs from where a pointer points to the end of that allocation, or to the start of the
/// next buffer in it. If no argument points into any of the `blocks`, as with a graph, all of them
/// are taken to be reachable. If `read` is given, the pointers in buffers whose elements are known
/// to hold some are followed too.
ReachableBuffers reachable_buffers(const std::vector<Argument>& arguments, const Blocks& blocks,
                                   ElementLayouts& layouts, const MemoryReader& read = {});

}  // namespace gpuharness::debughooks
