#pragma once

#include <mutex>
#include <unordered_map>

#include "common/journal/writer.hpp"

namespace gpuharness::capture {

/// Knows the hash of the machine code of each function that has been loaded. Any thread may use it.
class CodeHashes {
 public:
  void add_cubin(std::string_view cubin);

  /// Gives 0 for a function that is not known.
  std::uint64_t of(std::string_view symbol);

 private:
  std::mutex mutex_;
  std::unordered_map<journal::TextId, std::uint64_t> hashes_;
};

}  // namespace gpuharness::capture
