#include "tool/debugger/stop_choice.hpp"

#include <fmt/format.h>

#include <set>

#include "common/os/text.hpp"
#include "tool/support/pattern.hpp"

namespace gpuharness::debugger {
namespace {

Stop stop_in_first_match(const journal::Scope& scope, const journal::Names& names,
                         const std::string& regex) {
  constexpr std::size_t most_kernels_listed = 10;
  const support::Pattern pattern(regex);
  std::set<journal::TextId> tried;
  os::Strings other_kernels;
  for (const auto& launch : scope.launches) {
    if (scope.refused.contains(launch.number) || !tried.insert(launch.name).second) continue;
    const std::string kernel = names.kernel(launch);
    if (pattern.found_in(kernel)) {
      return stop_in(scope, names, launch.number, "the first that matches " + regex);
    }
    if (other_kernels.size() < most_kernels_listed) {
      other_kernels.push_back(os::shorten(kernel, 100));
    }
  }
  throw std::runtime_error("no kernel of this case matches " + regex + "; it launches:\n  " +
                           os::join(other_kernels, "\n  "));
}

/// The first moment at which a case went wrong or asked for the debugger.
struct StopTrigger {
  std::string description;
  std::uint64_t launches_before = 0;
  bool is_break_request = false;
};

StopTrigger first_trigger(const journal::Scope& scope, const journal::Names& names) {
  if (scope.failures.empty()) {
    return {scope.end ? "the case failed" : "the process ended", scope.tally.launches};
  }
  const auto& failure = scope.failures.front();
  const std::uint64_t launches_before = std::min(failure.launches_before, scope.tally.launches);
  if (failure.is_break_request != 0) return {"break_at_next_launch()", launches_before, true};
  const std::string& file = names.text(failure.file);
  if (file.empty()) return {"the failure", launches_before};
  return {fmt::format("the failure at {}:{}", file, failure.line), launches_before};
}

/// A launch that the CUDA driver refused has no kernel to stop in, and is passed over.
Stop stop_next_to_failure(const journal::Scope& scope, const journal::Names& names) {
  const StopTrigger trigger = first_trigger(scope, names);
  for (auto number = trigger.launches_before + 1; number <= scope.tally.launches; ++number) {
    if (scope.refused.contains(number)) continue;
    return stop_in(scope, names, number, "the first launch after " + trigger.description);
  }
  if (trigger.is_break_request) {
    throw std::runtime_error("no kernel was launched after " + trigger.description);
  }
  for (auto number = trigger.launches_before; number > 0; --number) {
    if (scope.refused.contains(number)) continue;
    return stop_in(scope, names, number,
                   "the last launch before " + trigger.description + ", as none follows it");
  }
  throw std::runtime_error("the case ran no kernel, so there is none to stop in");
}

}  // namespace

Stop choose_stop(const journal::Scope& scope, const journal::Names& names,
                 const StopOptions& options) {
  if (options.kernel) return stop_in_first_match(scope, names, *options.kernel);
  if (!options.launch) return stop_next_to_failure(scope, names);
  if (*options.launch == 0 || *options.launch > scope.tally.launches) {
    throw std::runtime_error(fmt::format("there is no launch {}: the case makes {}, counted from 1",
                                         *options.launch,
                                         os::counted(scope.tally.launches, "launch", "launches")));
  }
  return stop_in(scope, names, *options.launch, "the one asked for");
}

Stop stop_in(const journal::Scope& scope, const journal::Names& names, std::uint64_t launch,
             const std::string& why) {
  return {launch, fmt::format("launch {} of {}, {}: {}", launch, names.text(scope.begin->name),
                              os::shorten(kernel_of(scope, names, launch), 200), why)};
}

std::string kernel_of(const journal::Scope& scope, const journal::Names& names,
                      std::uint64_t launch) {
  for (const auto& recent : scope.last_launches) {
    if (recent.number == launch) return names.kernel(recent);
  }
  for (const auto& early : scope.launches) {
    if (early.number == launch) return names.kernel(early);
  }
  return "a kernel past GPUHARNESS_MAX_EVENTS";
}

}  // namespace gpuharness::debugger
