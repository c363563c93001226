#pragma once

#include <optional>
#include <string>

#include "common/journal/scope.hpp"

namespace gpuharness::debugger {

/// Where the user wants to stop. With neither, it is at the case's first failure.
struct StopWish {
  std::optional<std::uint64_t> launch;
  std::optional<std::string> kernel;  ///< A POSIX extended regular expression.

  bool explicit_launch() const { return launch || kernel; }
};

struct Stop {
  std::uint64_t launch = 0;
  std::string description;  ///< Which launch it is and why it was chosen.
};

/// Throws std::runtime_error, which says why no launch fits.
Stop choose_stop(const journal::Scope& scope, const journal::Names& names, const StopWish& wish);

std::string kernel_of(const journal::Scope& scope, const journal::Names& names,
                      std::uint64_t launch);

Stop stop_in(const journal::Scope& scope, const journal::Names& names, std::uint64_t launch,
             const std::string& why);

}  // namespace gpuharness::debugger
