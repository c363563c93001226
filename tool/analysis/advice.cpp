#include "tool/analysis/advice.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace gpuharness::analysis {
namespace {

std::uint64_t busy_time_of_kept_work(const journal::Scope& scope) {
  if (!scope.overflow && scope.left_out == 0) return scope.tally.busy.total();
  journal::BusyTime busy;
  for (const auto& work : scope.work) {
    if (work.timed()) busy.add(work.start, work.end);
  }
  return busy.total();
}

std::string milliseconds_text(std::uint64_t ns) {
  const int decimals = ns >= 10'000'000 ? 0 : ns >= 100'000 ? 2 : 3;
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << static_cast<double>(ns) / 1e6 << " ms";
  return text.str();
}

}  // namespace

GpuTime::GpuTime(const journal::Scope& scope) : ns_(busy_time_of_kept_work(scope)) {}

std::string GpuTime::comparison(std::uint64_t cost_ns) const {
  if (ns_ == 0) return {};
  return " (" + milliseconds_text(cost_ns) + " against " + milliseconds_text(ns_) + " of GPU time)";
}

std::vector<const journal::DeviceWork*> timed_work_by_start(const journal::Scope& scope) {
  std::vector<const journal::DeviceWork*> timed;
  for (const auto& work : scope.work) {
    if (work.timed()) timed.push_back(&work);
  }
  std::sort(timed.begin(), timed.end(), [](auto* a, auto* b) { return a->start < b->start; });
  return timed;
}

}  // namespace gpuharness::analysis
