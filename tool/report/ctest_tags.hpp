#pragma once

#include <map>
#include <string>
#include <vector>

#include "tool/results/store.hpp"

namespace gpuharness::report {

/// Hands files and totals to CTest, which takes them from a test's output.
class CtestTags {
 public:
  void add(const results::Attempt& attempt);

  /// With several cases the totals are for all of them, and only the first files are attached,
  /// those of failures before the others.
  std::string text() const;

 private:
  struct File {
    std::string case_name;
    const char* kind;
    os::Path path;
  };

  std::size_t cases_ = 0;
  std::map<std::string, std::uint64_t> totals_;
  std::vector<File> of_failures_;
  std::vector<File> of_others_;
};

}  // namespace gpuharness::report
