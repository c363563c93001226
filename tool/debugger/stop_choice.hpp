#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/journal/scope.hpp"
#include "common/settings/settings.hpp"
#include "tool/debugger/destination.hpp"

/// Chooses the launch of a case in whose kernel the debugger is to stop.
namespace gpuharness::debugger {

/// The options --launch and --kernel. With neither, the stop is next to the case's first failure.
struct StopOptions {
  std::optional<std::uint64_t> launch;
  std::optional<std::string> kernel;  ///< A kernel's id, or a POSIX extended regular expression.

  bool any() const { return launch || kernel; }
};

struct Stop {
  std::uint64_t launch = 0;
  std::string description;  ///< Tells the user which launch it is and why it was chosen.
  Destination destination;
};

/// Throws std::runtime_error, which says why no launch fits.
Stop choose_stop(const journal::Scope& scope, const journal::Names& names,
                 const StopOptions& options, const settings::Settings& settings);

/// Whether choose_stop() without options would look forwards: a launch follows a failure that is
/// not fatal, or the case has called break_at_next_launch().
bool stops_after_failure(const journal::Scope& scope, const journal::Names& names,
                         const settings::Settings& settings);

/// A stop at the place of a finding that names a launch. There is none if the case no longer makes
/// that launch with the finding's kernel.
std::optional<Stop> stop_at_finding(const journal::Scope& scope, const journal::Names& names,
                                    const analysis::Finding& finding);

/// A stop at a launch that the caller has chosen, for the reason `why`.
Stop stop_in(const journal::Scope& scope, const journal::Names& names, std::uint64_t launch,
             const std::string& why);

/// The name of a launch's kernel, or a phrase that says that the launch's record was not kept.
std::string kernel_of(const journal::Scope& scope, const journal::Names& names,
                      std::uint64_t launch);

}  // namespace gpuharness::debugger
