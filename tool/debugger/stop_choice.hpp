#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/journal/scope.hpp"

/// Chooses the launch of a case in whose kernel the debugger is to stop.
namespace gpuharness::debugger {

/// The options --launch and --kernel. With neither, the stop is next to the case's first failure.
struct StopOptions {
  std::optional<std::uint64_t> launch;
  std::optional<std::string> kernel;  ///< A POSIX extended regular expression.

  bool any() const { return launch || kernel; }
};

struct Stop {
  std::uint64_t launch = 0;
  std::string description;  ///< Tells the user which launch it is and why it was chosen.
};

/// Throws std::runtime_error, which says why no launch fits.
Stop choose_stop(const journal::Scope& scope, const journal::Names& names,
                 const StopOptions& options);

/// A stop at a launch that the caller has chosen, for the reason `why`.
Stop stop_in(const journal::Scope& scope, const journal::Names& names, std::uint64_t launch,
             const std::string& why);

/// The name of a launch's kernel, or a phrase that says that the launch's record was not kept.
std::string kernel_of(const journal::Scope& scope, const journal::Names& names,
                      std::uint64_t launch);

}  // namespace gpuharness::debugger
