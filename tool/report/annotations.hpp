#pragma once

#include <string>
#include <vector>

#include "tool/results/catalogue.hpp"

/// Puts the failures and the likely bugs of a run at lines of the repository, for code review.
namespace gpuharness::report {

struct Annotation {
  std::string rule;  ///< A finding's rule, "device-fault", "hang", "crash" or "test-failure".
  bool is_error = false;
  std::string file;  ///< It is relative to the repository, and empty if no place in it is known.
  std::uint32_t line = 0;
  std::string message;  ///< It describes the first of the cases.
  os::Strings cases;

  /// Such as "Sort.Large and 2 more cases".
  std::string title() const;
};

/// The errors come first. Cases that have the same rule at the same line share an annotation.
std::vector<Annotation> annotations_of(const results::Catalogue& catalogue);

/// Gives the workflow commands that GitHub Actions reads from a step's output.
std::string github_commands(const std::vector<Annotation>& annotations);

/// Gives a SARIF 2.1.0 log.
std::string sarif(const std::vector<Annotation>& annotations);

}  // namespace gpuharness::report
