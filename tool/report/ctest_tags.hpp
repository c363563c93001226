#pragma once

#include <string>
#include <vector>

#include "tool/results/store.hpp"

namespace gpuharness::report {

/// Collects the totals and the files of a process's cases as <CTestMeasurement> tags. CTest takes
/// those from a test's output and puts them into its XML results, which CDash shows.
class CtestTags {
 public:
  void add(const results::Attempt& attempt);

  /// The totals cover all the cases. Only the first few files are attached, and those of cases that
  /// went wrong come first.
  std::string text() const;

 private:
  struct File {
    std::string case_name;
    const char* kind;  ///< It is "result" or "trace".
    os::Path path;
  };

  std::size_t case_count_ = 0;
  analysis::Totals totals_;
  std::vector<File> files_of_failures_;
  std::vector<File> other_files_;
};

}  // namespace gpuharness::report
