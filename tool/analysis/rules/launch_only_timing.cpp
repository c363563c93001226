// The rule `launch-only-timing`: a benchmark's loop ends long before its GPU work does.

#include "tool/analysis/rule_check.hpp"

namespace gpuharness::analysis {
namespace {

Findings find_launch_only_timing(const journal::Scope& scope, const journal::Names& names) {
  const bool is_benchmark = scope.end->iterations > 0;
  // With UseManualTime() the benchmark reports a time of its own, and need not wait in its loop.
  const bool times_itself = names.text(scope.begin->name).find("/manual_time") != std::string::npos;
  if (!is_benchmark || times_itself) return {};

  const std::uint64_t four_fifths_of_busy_ns = scope.tally.busy.total() / 5 * 4;
  if (scope.end->host_ns >= four_fifths_of_busy_ns) return {};
  return {{.rule = "launch-only-timing",
           .message = "the loop does not wait for the GPU, so its host time covers only the "
                      "launches; read gpu_time, or synchronise in the loop"}};
}

const RegisterCheck launch_only_timing_check({.order = 20,
                                              .rules = {"launch-only-timing"},
                                              .find = find_launch_only_timing});

}  // namespace
}  // namespace gpuharness::analysis
