#pragma once

#include <cstdint>
#include <map>

/// Sees device allocations without CUPTI. The set-up functions must come before the program's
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

/// Hears of device and managed memory, whether or not there is a journal.
class Observer {
 public:
  virtual ~Observer() = default;
  /// The address is 0 for a refusal, and for physical memory, whose release cannot be told.
  virtual void allocated(std::uint64_t address, std::uint64_t bytes, bool granted) = 0;
  virtual void released(std::uint64_t address) = 0;
};

void observe(Observer& observer);

}  // namespace gpuharness::capture::allocations
