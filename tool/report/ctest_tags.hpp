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

/// Whether a ctest with this command line writes a dashboard's Test.xml. Only that file keeps the
/// tags. Any other run would merely show them, as they are, under --output-on-failure.
bool is_dashboard_command(const os::Strings& ctest_words);

/// Whether this process runs under a ctest that writes a dashboard, or under one of which that
/// cannot be learnt.
bool ctest_may_keep_tags();

}  // namespace gpuharness::report
