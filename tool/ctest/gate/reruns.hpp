#pragma once

#include <string>
#include <vector>

#include "common/settings/origin.hpp"

/// What the gates of one ctest run leave for its summary.
namespace gpuharness::ctest {

/// A test that failed after it was refused GPU memory while other tests ran.
struct Rerun {
  enum Outcome : int { passed, failed, could_not_wait };

  std::string test;
  Outcome outcome = passed;
  bool was_alone = true;     ///< A test that cannot wait may have started beside it.
  std::string first_output;  ///< The file with the output that CTest was not shown, if any.

  void fields(auto& visit) { visit(test, outcome, was_alone, first_output); }
};

/// This and keep_first_output() go on without a file that cannot be written.
void record_rerun(const settings::CtestRun& run, const Rerun& rerun);

/// Returns the path of the file, which stays until the same test runs again in a later run.
os::Path keep_first_output(const settings::CtestRun& run, const std::string& key,
                           std::string_view output);

/// Returns nothing if no test ran again.
std::string describe_reruns(std::vector<Rerun> reruns);

/// Prints the summary's lines on the current run of ctest. Call it before its notes are removed.
void print_reruns();

}  // namespace gpuharness::ctest
