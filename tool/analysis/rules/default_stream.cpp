// The rule `default-stream`: the legacy default stream keeps kernels from running side by side.

#include <algorithm>
#include <utility>

#include "tool/analysis/advice.hpp"

namespace gpuharness::analysis {
namespace {

/// Looks for a kernel that was launched while another was unfinished, and ran only after it, where
/// just one of the two is on the legacy stream. Overlapping them could save the shorter one's time.
Findings find_default_stream_use(const journal::Scope& scope, const journal::Names& names) {
  // Events may have ordered the kernels on purpose.
  for (const auto& [call, timing] : scope.tally.calls) {
    if (names.text(call).find("StreamWaitEvent") != std::string::npos) return {};
  }
  const auto is_on_legacy_stream = [&](const journal::DeviceWork& work) {
    return names.labels.contains({journal::Labelled::legacy_stream, work.stream});
  };
  std::unordered_map<std::uint32_t, std::uint64_t> launch_time;
  for (const auto& launch : scope.launches) launch_time[launch.correlation] = launch.time;

  const journal::DeviceWork* previous = nullptr;
  const journal::DeviceWork* first_on_legacy_stream = nullptr;
  std::uint64_t cost_ns = 0;
  for (const journal::DeviceWork* kernel : timed_work_by_start(scope)) {
    // The CUDA driver, and not the program, chooses the streams inside a graph.
    if (kernel->kind != journal::WorkKind::kernel || kernel->graph != 0) continue;
    const journal::DeviceWork* earlier = std::exchange(previous, kernel);
    if (earlier == nullptr || is_on_legacy_stream(*earlier) == is_on_legacy_stream(*kernel))
      continue;
    const auto launched = launch_time.find(kernel->correlation);
    const bool was_held = launched != launch_time.end() && launched->second < earlier->end &&
                          earlier->end <= kernel->start;
    if (!was_held) continue;
    cost_ns += std::min(duration_of(*earlier), duration_of(*kernel));
    if (first_on_legacy_stream == nullptr)
      first_on_legacy_stream = is_on_legacy_stream(*kernel) ? kernel : earlier;
  }
  const GpuTime gpu_time(scope);
  if (first_on_legacy_stream == nullptr || !gpu_time.is_worth_advice(cost_ns)) return {};
  return {finding_at(*first_on_legacy_stream, scope, names, "default-stream",
                     "kernels on the legacy default stream and on other streams were queued "
                     "together and ran in turn" +
                         gpu_time.comparison(cost_ns) +
                         "; if they are independent, pass this one a stream")};
}

const RegisterCheck default_stream_check({.order = 70,
                                          .rules = {"default-stream"},
                                          .find = find_default_stream_use});

}  // namespace
}  // namespace gpuharness::analysis
