#pragma once

#include <cstdint>
#include <map>

/// Sees device allocations without CUPTI. Both set-up functions must come before the program's
/// first CUDA call, and throw std::runtime_error.
namespace gpuharness::capture::allocations {

struct Block {
  std::uint64_t bytes;
  std::uint64_t ordinal;  ///< From 1, in the order of allocation: the same in every run.
};
using Table = std::map<std::uint64_t, Block>;

/// Keeps the table, and journals each allocation and release.
void track();

/// Fills each new allocation with 0xff bytes: NaN as any float, -1 as any integer.
void poison();

Table live();

}  // namespace gpuharness::capture::allocations
