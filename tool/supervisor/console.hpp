#pragma once

#include "tool/report/ctest_tags.hpp"
#include "tool/results/recorder.hpp"

namespace gpuharness::supervisor {

/// What a supervisor prints about the scopes that it records.
class Console {
 public:
  void report(const results::Recorded& recorded);

  /// The line with which GoogleTest would have closed the case, had its process lived.
  static void close_case(const results::Result& result);

  /// Only the first is printed: a full disk would otherwise be news in every case.
  void trouble(const std::string& message);

  void finish() const;

 private:
  report::CtestTags tags_;
  bool troubled_ = false;
};

}  // namespace gpuharness::supervisor
