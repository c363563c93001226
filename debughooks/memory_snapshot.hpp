#pragma once

#include <string>
#include <vector>

#include "harness/intercept/allocations.hpp"
#include "harness/intercept/interposer.hpp"

namespace gpuharness::capture {

/// Compares the memory that a launch can reach before and after it: what its arguments point into,
/// or all allocations if those tell nothing. The device must be idle both times.
class MemoryScan {
 public:
  /// Reads at most `limit` bytes.
  MemoryScan(const PendingLaunch& launch, std::uint64_t limit);

  /// Journals a journal::MemorySnapshot.
  void finish() const;

 private:
  struct Buffer {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    std::string type;  ///< Of an element; empty if not known.
    std::size_t argument = 0;
    std::string before;
  };

  void add_buffers_in(std::string_view argument, const std::string& type, std::size_t index);
  std::uint64_t digest(std::string content) const;

  std::uint64_t launch_;
  allocations::Table blocks_ = allocations::live();
  std::vector<Buffer> buffers_;
  bool cut_short_ = false;
};

}  // namespace gpuharness::capture
