#include "tool/debugger/stop_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/os/text.hpp"
#include "common/protocol/messages.hpp"
#include "tool/analysis/kernel_choice.hpp"

namespace gpuharness::debugger {
namespace {

/// Gives null if the launch's record was not kept.
const journal::Launch* record_of_launch(const journal::Scope& scope, std::uint64_t number) {
  for (const auto& recent : scope.last_launches) {
    if (recent.number == number) return &recent;
  }
  for (const auto& early : scope.launches) {
    if (early.number == number) return &early;
  }
  return nullptr;
}

/// The first launch of each kernel that ran, in their order.
std::vector<journal::Launch> first_launch_of_each_kernel(const journal::Scope& scope) {
  std::set<journal::TextId> seen;
  std::vector<journal::Launch> launches;
  for (const auto& launch : scope.launches) {
    if (!scope.refused.contains(launch.number) && seen.insert(launch.name).second) {
      launches.push_back(launch);
    }
  }
  return launches;
}

os::Strings kernels_of(const std::vector<journal::Launch>& launches, const journal::Names& names) {
  os::Strings kernels;
  for (const auto& launch : launches) kernels.push_back(names.kernel(launch));
  return kernels;
}

Stop stop_in_first_match(const journal::Scope& scope, const journal::Names& names,
                         const std::string& wanted) {
  constexpr std::size_t most_kernels_listed = 10;
  const auto launches = first_launch_of_each_kernel(scope);
  const os::Strings kernels = kernels_of(launches, names);
  if (const auto matches = analysis::kernels_matching(wanted, kernels); !matches.empty()) {
    const auto first = std::find(kernels.begin(), kernels.end(), matches[0]) - kernels.begin();
    return stop_in(scope, names, launches[first].number, "the first that matches " + wanted);
  }
  const analysis::KernelLabels labels(kernels);
  std::string message = "no kernel of this case matches " + wanted + "; it launches:";
  for (std::size_t i = 0; i < std::min(launches.size(), most_kernels_listed); ++i) {
    message += "\n  " + labels.of(kernels[i]);
  }
  throw std::runtime_error(message);
}

/// The first moment at which a case went wrong or asked for the debugger.
struct StopTrigger {
  std::string description;
  std::uint64_t launches_before = 0;
  /// The launches after this one only clean up, because a fatal failure came before them.
  std::uint64_t last_launch = 0;
  bool is_break_request = false;
};

StopTrigger first_trigger(const journal::Scope& scope, const journal::Names& names) {
  const std::uint64_t all = scope.tally.launches;
  if (scope.failures.empty())
    return {scope.end ? "the case failed" : "the process ended", all, all};
  const auto& failure = scope.failures.front();
  const std::uint64_t before = std::min(failure.launches_before, all);
  if (failure.is_break_request != 0) return {"break_at_next_launch()", before, all, true};
  const auto fatal = std::find_if(scope.failures.begin(), scope.failures.end(),
                                  [](const auto& each) { return each.is_fatal != 0; });
  const std::string& file = names.text(failure.file);
  return {file.empty() ? "the failure" : fmt::format("the failure at {}:{}", file, failure.line),
          before, fatal != scope.failures.end() ? std::min(fatal->launches_before, all) : all};
}

/// The numbers of the launches that the CUDA driver refused, and of those of helper kernels.
std::set<std::uint64_t> launches_to_pass_over(const journal::Scope& scope,
                                              const journal::Names& names,
                                              const settings::Settings& settings) {
  std::set<std::uint64_t> numbers = scope.refused;
  std::map<journal::TextId, bool> is_helper;
  const auto note = [&](const journal::Launch& launch) {
    const auto [entry, is_new] = is_helper.try_emplace(launch.name);
    if (is_new) entry->second = settings.is_helper_kernel(names.kernel(launch));
    if (entry->second) numbers.insert(launch.number);
  };
  std::for_each(scope.launches.begin(), scope.launches.end(), note);
  std::for_each(scope.last_launches.begin(), scope.last_launches.end(), note);
  return numbers;
}

std::optional<std::uint64_t> launch_after(const StopTrigger& trigger,
                                          const std::set<std::uint64_t>& passed_over) {
  for (auto number = trigger.launches_before + 1; number <= trigger.last_launch; ++number) {
    if (!passed_over.contains(number)) return number;
  }
  return std::nullopt;
}

std::string why_no_later_launch(const journal::Scope& scope, const StopTrigger& trigger) {
  if (trigger.last_launch < scope.tally.launches)
    return "those after a fatal failure only clean up";
  return launch_after(trigger, scope.refused) ? "only helper kernels follow it" : "none follows it";
}

Stop stop_next_to_failure(const journal::Scope& scope, const journal::Names& names,
                          const settings::Settings& settings) {
  const StopTrigger trigger = first_trigger(scope, names);
  const auto passed_over = launches_to_pass_over(scope, names, settings);
  const bool ran_helpers = passed_over.size() > scope.refused.size();
  const std::string but_helpers = ran_helpers ? " but for helper kernels" : "";
  if (const auto next = launch_after(trigger, passed_over)) {
    return stop_in(scope, names, *next,
                   "the first launch after " + trigger.description + but_helpers);
  }
  if (trigger.is_break_request) {
    throw std::runtime_error("no kernel was launched after " + trigger.description + but_helpers);
  }
  for (auto number = trigger.launches_before; number > 0; --number) {
    if (passed_over.contains(number)) continue;
    return stop_in(scope, names, number,
                   "the last launch before " + trigger.description + but_helpers + ", as " +
                       why_no_later_launch(scope, trigger));
  }
  if (scope.tally.launches == scope.refused.size()) {
    throw std::runtime_error("the case ran no kernel, so there is none to stop in");
  }
  throw std::runtime_error("the case ran no kernel before " + trigger.description + but_helpers +
                           "; `gpuharness debug` with --launch N stops in any launch");
}

}  // namespace

Stop choose_stop(const journal::Scope& scope, const journal::Names& names,
                 const StopOptions& options, const settings::Settings& settings) {
  if (options.kernel) return stop_in_first_match(scope, names, *options.kernel);
  if (!options.launch) return stop_next_to_failure(scope, names, settings);
  if (*options.launch == 0 || *options.launch > scope.tally.launches) {
    throw std::runtime_error(
        fmt::format("there is no launch {}: in its replay the case makes {}, counted from 1",
                    *options.launch, os::counted(scope.tally.launches, "launch", "launches")));
  }
  return stop_in(scope, names, *options.launch, "the one asked for");
}

bool stops_after_failure(const journal::Scope& scope, const journal::Names& names,
                         const settings::Settings& settings) {
  const StopTrigger trigger = first_trigger(scope, names);
  return trigger.is_break_request ||
         launch_after(trigger, launches_to_pass_over(scope, names, settings));
}

std::optional<Stop> stop_at_finding(const journal::Scope& scope, const journal::Names& names,
                                    const analysis::Finding& finding) {
  if (finding.launch > scope.tally.launches || scope.refused.contains(finding.launch)) return {};
  const journal::Launch* launch = record_of_launch(scope, finding.launch);
  const bool can_compare = launch != nullptr && launch->is_graph == 0 && !finding.kernel.empty();
  if (can_compare &&
      analysis::kernel_id(names.kernel(*launch)) != analysis::kernel_id(finding.kernel)) {
    return {};
  }
  Stop stop =
      stop_in(scope, names, finding.launch, "the one that the finding " + finding.rule + " names");
  stop.description += "\n" + finding.message;
  for (const auto& detail : finding.details) stop.description += "\n  " + detail;
  // A finding that knows no more than the graph has the graph's placeholder for its kernel.
  stop.destination = destination_of(finding, launch != nullptr && launch->is_graph != 0 &&
                                                 finding.kernel != names.kernel(*launch));
  return stop;
}

Stop stop_in(const journal::Scope& scope, const journal::Names& names, std::uint64_t launch,
             const std::string& why) {
  const analysis::KernelLabels labels(kernels_of(first_launch_of_each_kernel(scope), names));
  const std::string label = labels.of(kernel_of(scope, names, launch));
  return {launch, protocol::describe_stop(launch, names.text(scope.begin->name), label, why)};
}

std::string kernel_of(const journal::Scope& scope, const journal::Names& names,
                      std::uint64_t launch) {
  const journal::Launch* record = record_of_launch(scope, launch);
  return record != nullptr ? names.kernel(*record) : "a kernel past GPUHARNESS_MAX_EVENTS";
}

}  // namespace gpuharness::debugger
