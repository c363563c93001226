#pragma once

#include <optional>
#include <set>
#include <string>

#include "tool/frameworks/driver.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::supervisor {

/// The benchmarks that a command line selects, as the program lists them.
class BenchmarkList {
 public:
  /// Runs the program to list them. Each listing may take `time_limit`.
  BenchmarkList(support::Command command, const frameworks::TwoPassCommands& commands,
                os::Seconds time_limit);

  /// They are in the order in which they run.
  const os::Strings& names() const { return names_; }
  os::Strings names_without(const std::set<std::string>& left_out) const;

  /// Returns nothing if no command line can select exactly `names`.
  std::optional<os::Strings> selecting(const os::Strings& arguments, const os::Strings& names);

  /// Like names_without(), for names that are shown to the user. A listing also holds whatever the
  /// program itself prints, and if any name is left, telling that apart takes another run.
  os::Strings benchmarks_without(const std::set<std::string>& left_out);

 private:
  void drop_programs_own_lines();
  os::Strings list(const os::Strings& arguments) const;

  support::Command command_;
  const frameworks::TwoPassCommands& commands_;
  os::Seconds time_limit_;
  os::ScratchDir scratch_;
  os::Strings names_ = list(command_.argv);
  /// The program's benchmarks, whatever the user has selected. They are listed only if needed.
  std::optional<os::Strings> all_names_;
  bool own_lines_are_dropped_ = false;
};

}  // namespace gpuharness::supervisor
