#include "tool/replay/first_bad_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tool/debugger/stop_choice.hpp"
#include "tool/replay/replay.hpp"

namespace gpuharness::replay {
namespace {

constexpr int tries_for_any_case = 4;
constexpr int tries_for_flaky_case = 16;

class Search {
 public:
  Search(results::Attempt& attempt, const settings::Settings& settings)
      : result_(attempt.result), settings_(settings) {
    // A passing attempt may have had another seed or other arguments, and replays of it will too.
    const auto passed = results::newest_passing_beside(attempt);
    const Replayer failing(result_, settings);
    const Replayer passing(passed ? passed->result : result_, settings);
    const protocol::pass::SnapshotMemory plan;
    ReplayResult first =
        failing.reproduce([](const ReplayResult& run) { return run.needs_attention(); }, plan);
    const Reach reach = first.reach;
    keep(std::move(first));
    const auto tries = [&] {
      return passed || !passes_.empty() ? tries_for_flaky_case : tries_for_any_case;
    };
    for (int i = 1;
         i < tries() && (!failure_ || passes_.size() < 2) && failing.time_left().count() > 0; ++i) {
      keep(failure_ ? passing.run(reach, plan) : failing.run(reach, plan));
    }
  }

  os::Strings conclude() {
    if (!failure_) {
      return {
          fmt::format("the failure did not recur in {} replays. They wait after each launch, which "
                      "hides a race "
                      "between streams: try GPUHARNESS_SHAKE=streams",
                      passes_.size())};
    }
    std::erase_if(result_.findings, names_first_bad);
    const std::uint64_t nan = first_nan();
    first_divergence();
    const auto& looks = failure_->scope->snapshots;
    const auto caveat = [&](std::uint32_t journal::MemorySnapshot::*flag, const std::string& text) {
      const auto found = std::find_if(looks.begin(), looks.end(),
                                      [&](const auto& look) { return look.*flag != 0; });
      if (found != looks.end() && (nan == 0 || found->launch <= nan))
        remarks_.push_back(fmt::format("launch {} {}", found->launch, text));
    };
    caveat(&journal::MemorySnapshot::untyped,
           "changed a buffer whose element type is unknown; such buffers are not searched for NaN");
    caveat(&journal::MemorySnapshot::cut_short,
           fmt::format(
               "reaches more than GPUHARNESS_SCAN_MB={}; the rest of its buffers was not looked at",
               settings_.scan_bytes >> 20));
    return remarks_;
  }

 private:
  void keep(ReplayResult run) {
    if (!run.scope || !run.exit) return;
    if (!run.needs_attention()) {
      passes_.push_back(std::move(run));
    } else if (!failure_) {
      failure_ = std::move(run);
    }
  }

  void add(const char* rule, std::uint64_t launch, const std::string& what) {
    result_.findings.push_back(
        {.rule = rule,
         .message = fmt::format("launch {} {}; `gpuharness debug` stops in it", launch, what),
         .kernel = debugger::kernel_of(*failure_->scope, failure_->names, launch),
         .file = result_.file,
         .line = result_.line,
         .launch = launch});
  }

  std::uint64_t first_nan() {
    for (const auto& look : failure_->scope->snapshots) {
      if (look.non_finite == 0) continue;
      add("first-nan", look.launch, "wrote " + failure_->names.text(look.non_finite));
      return look.launch;
    }
    remarks_.emplace_back("no launch was seen to write a NaN or an infinity");
    return 0;
  }

  /// Output that also varies among passing attempts, as with atomics, is blamed only if no other
  /// does.
  void first_divergence() {
    if (passes_.empty())
      return remarks_.push_back(
          "every replay failed, so there is no passing attempt to compare with");
    const auto& failed = failure_->scope->snapshots;
    std::optional<std::uint64_t> varying;
    for (std::size_t i = 0; i < failed.size(); ++i) {
      std::set<std::uint64_t> digests;
      for (const auto& pass : passes_)
        digests.insert(i < pass.scope->snapshots.size() ? pass.scope->snapshots[i].digest : 1);
      if (digests.contains(failed[i].digest)) continue;
      if (digests.size() == 1)
        return add("first-divergence", failed[i].launch,
                   "is the first whose output differs between a passing and a failing attempt");
      if (!varying) varying = failed[i].launch;
    }
    if (varying)
      return add(
          "first-divergence", *varying,
          "is the first whose output differs, though it does so between passing attempts too");
    remarks_.emplace_back(
        "passing and failing attempts leave the same device memory, so the difference is on the "
        "host");
  }

  results::Result& result_;
  const settings::Settings& settings_;
  std::optional<ReplayResult> failure_;
  std::vector<ReplayResult> passes_;
  os::Strings remarks_;
};

}  // namespace

os::Strings find_first_bad_kernel(results::Attempt& attempt, const settings::Settings& settings) {
  os::Strings remarks = Search(attempt, settings).conclude();
  attempt.save();
  return remarks;
}

const analysis::Finding* first_bad_kernel(const results::Result& result) {
  const analysis::Finding* first = nullptr;
  for (const auto& finding : result.findings) {
    if (names_first_bad(finding) && (first == nullptr || finding.launch < first->launch))
      first = &finding;
  }
  return first;
}

}  // namespace gpuharness::replay
