#pragma once

#include <mutex>
#include <set>
#include <string>

#include "common/journal/writer.hpp"

namespace gpuharness::capture {

/// Names the process's own shared libraries in the journal, because they may hold device code.
class LibraryList {
 public:
  /// Records those that have been loaded since the last call.
  void record_new(journal::Writer& journal);

 private:
  std::mutex mutex_;
  std::set<std::string> libraries_;
  std::uint64_t loads_seen_ = 0;
};

}  // namespace gpuharness::capture
