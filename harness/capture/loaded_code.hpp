#pragma once

#include <mutex>
#include <set>
#include <unordered_map>

#include "common/journal/writer.hpp"

namespace gpuharness::capture {

/// Knows which device code the process has: the hash of each function that has been loaded, and the
/// libraries that may hold more. Any thread may use it.
class LoadedCode {
 public:
  void add_cubin(std::string_view cubin);

  /// Gives 0 for a function that is not known.
  std::uint64_t code_hash(std::string_view symbol);

  /// Records the libraries that have been loaded since the last call.
  void record_new_libraries(journal::Writer& journal);

 private:
  std::mutex mutex_;
  std::unordered_map<journal::TextId, std::uint64_t> hashes_;
  std::set<std::string> libraries_;
  std::uint64_t loads_seen_ = 0;
};

}  // namespace gpuharness::capture
