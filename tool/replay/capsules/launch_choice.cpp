#include "tool/replay/capsules/launch_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tool/replay/stop_plan.hpp"

namespace gpuharness::replay {
namespace {

LaunchChoice choice_for_finding(const analysis::Finding& finding) {
  LaunchChoice choice{finding.launch,
                      "the one that the finding " + finding.rule + " names\n" + finding.message};
  // The line of any other finding may be that of the launch, on the host.
  if (analysis::explains_wrong_result(finding)) {
    choice.store = {finding.file,
                    finding.line,
                    finding.code_offset.has_value(),
                    finding.code_offset.value_or(0),
                    finding.block,
                    finding.thread};
  }
  return choice;
}

std::optional<LaunchChoice> blamed_launch(const results::Result& result) {
  if (const auto& fault = result.fault) {
    if (fault->launch == 0 || fault->gpu_idle || !fault->process.empty()) return std::nullopt;
    if (fault->is_hang()) return LaunchChoice{fault->launch, "the one that hangs"};
    const std::string place =
        fault->line == 0 ? "" : fmt::format(" at {}:{}", fault->file, fault->line);
    return LaunchChoice{fault->launch, "the one that faults with " + fault->error + place};
  }
  if (const auto* finding = finding_to_stop_at(result.findings))
    return choice_for_finding(*finding);
  return std::nullopt;
}

/// Nothing has shown that this launch is at fault, and the reason given must not suggest so.
LaunchChoice last_launch_before_failure(const results::Result& result) {
  constexpr const char* remedy = "; --launch N chooses a launch";
  if (!result.went_wrong()) throw std::runtime_error(std::string("the case did not fail") + remedy);
  if (result.fault && !result.fault->process.empty()) {
    throw std::runtime_error("the fault was in a child process, " + result.fault->process +
                             "; `gpuharness run` on the child's own command gives a case for it");
  }
  if (result.fault && !result.fault->is_hang()) {
    throw std::runtime_error(
        std::string("the launch that faults is not known; `gpuharness triage` looks for it") +
        remedy);
  }
  const bool has_assertion = !result.failures.empty() && !result.failures.front().file.empty();
  const std::uint64_t launch =
      has_assertion ? std::min(result.failures.front().launches_before, result.totals.launches)
                    : result.totals.launches;
  if (launch == 0) throw std::runtime_error("the case launched no kernel before it failed");
  return {launch, "the last one before the failure, for which no launch has been blamed"};
}

}  // namespace

LaunchChoice choose_launch(const results::Result& result, std::optional<std::uint64_t> wanted) {
  const auto blamed = blamed_launch(result);
  if (!wanted) return blamed ? *blamed : last_launch_before_failure(result);
  return blamed && blamed->launch == *wanted ? *blamed : LaunchChoice{*wanted};
}

}  // namespace gpuharness::replay
