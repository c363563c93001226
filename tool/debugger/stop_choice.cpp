#include "tool/debugger/stop_choice.hpp"

#include <fmt/format.h>

#include "common/os/text.hpp"
#include "tool/support/pattern.hpp"

namespace gpuharness::debugger {
namespace {

Stop first_match(const journal::Scope& scope, const journal::Names& names,
                 const std::string& regex) {
  const support::Pattern pattern(regex);
  std::set<journal::TextId> tried;
  os::Strings others;
  for (const auto& launch : scope.launches) {
    if (scope.refused.contains(launch.number) || !tried.insert(launch.name).second) continue;
    if (pattern.found_in(names.kernel(launch))) {
      return stop_in(scope, names, launch.number, "the first that matches " + regex);
    }
    if (others.size() < 10) others.push_back(os::shorten(names.kernel(launch), 100));
  }
  throw std::runtime_error("no kernel of this case matches " + regex + "; it launches:\n  " +
                           os::join(others, "\n  "));
}

/// A launch that the driver refused has no kernel to stop in, and is passed over.
Stop around_failure(const journal::Scope& scope, const journal::Names& names) {
  const auto total = scope.tally.launches;
  std::uint64_t before = total;
  std::string event = scope.end ? "the case failed" : "the process ended";
  bool is_break_request = false;
  if (!scope.failures.empty()) {
    const auto& failure = scope.failures.front();
    const std::string& file = names.text(failure.file);
    is_break_request = failure.is_break_request != 0;
    before = std::min(failure.launches_before, total);
    event = file.empty() ? "the failure" : fmt::format("the failure at {}:{}", file, failure.line);
    if (is_break_request) event = "break_at_next_launch()";
  }
  for (auto number = before + 1; number <= total; ++number) {
    if (scope.refused.contains(number)) continue;
    return stop_in(scope, names, number, "the first launch after " + event);
  }
  if (is_break_request) throw std::runtime_error("no kernel was launched after " + event);
  for (auto number = before; number > 0; --number) {
    if (scope.refused.contains(number)) continue;
    return stop_in(scope, names, number,
                   "the last launch before " + event + ", as none follows it");
  }
  throw std::runtime_error("the case ran no kernel, so there is none to stop in");
}

}  // namespace

std::string kernel_of(const journal::Scope& scope, const journal::Names& names,
                      std::uint64_t launch) {
  for (const auto& each : scope.last_launches) {
    if (each.number == launch) return names.kernel(each);
  }
  for (const auto& each : scope.launches) {
    if (each.number == launch) return names.kernel(each);
  }
  return "a kernel past GPUHARNESS_MAX_EVENTS";
}

Stop stop_in(const journal::Scope& scope, const journal::Names& names, std::uint64_t launch,
             const std::string& why) {
  return {launch, fmt::format("launch {} of {}, {}: {}", launch, names.text(scope.begin->name),
                              os::shorten(kernel_of(scope, names, launch), 200), why)};
}

Stop choose_stop(const journal::Scope& scope, const journal::Names& names, const StopWish& wish) {
  if (wish.kernel) return first_match(scope, names, *wish.kernel);
  if (!wish.launch) return around_failure(scope, names);
  if (*wish.launch == 0 || *wish.launch > scope.tally.launches) {
    throw std::runtime_error(fmt::format("there is no launch {}: the case makes {}, counted from 1",
                                         *wish.launch,
                                         os::counted(scope.tally.launches, "launch", "launches")));
  }
  return stop_in(scope, names, *wish.launch, "the one asked for");
}

}  // namespace gpuharness::debugger
