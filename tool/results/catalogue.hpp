#pragma once

#include <vector>

#include "tool/results/store.hpp"

namespace gpuharness::results {

/// A case, or a stretch of set-up, in one artifact folder and on one rank.
struct Case {
  std::string program;  ///< Its file name.
  std::string name;
  std::string place;  ///< The folder, if there are several, and the rank. Empty if neither applies.
  std::vector<Attempt> attempts;  ///< Of one run, oldest first. Never empty.
  bool earlier_run = false;       ///< Its folder has a newer run, which did not include this case.

  /// The newest attempt that went wrong, or else the newest.
  const Attempt& shown() const;
  const Result& result() const { return shown().result; }
  /// Whether one attempt passed and another went wrong.
  bool flaky() const;
  /// The name, with the place if there is one.
  std::string title() const;
};

/// The current results of some artifact folders.
struct Catalogue {
  std::vector<Case> cases;   ///< Those that went wrong first, then by program, name and place.
  os::Strings problems;      ///< Files that could not be read.
  std::size_t outdated = 0;  ///< Attempts of older runs, which are left out.
};

/// Each of `folders` may be an artifact folder, lie within one, or hold several. docs/report.md
/// says what counts as current. With `job`, only that run does. Throws std::runtime_error for a
/// folder that does not exist.
Catalogue read_catalogue(const std::vector<os::Path>& folders, const std::string& job = {});

}  // namespace gpuharness::results
