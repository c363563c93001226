#include "tool/replay/first_bad_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

namespace gpuharness::replay {
namespace {

constexpr const char* first_nan_rule = "first-nan";
constexpr const char* first_divergence_rule = "first-divergence";

analysis::Finding bad_launch_finding(const char* rule, std::uint64_t launch,
                                     const std::string& what) {
  return {.rule = rule,
          .message = fmt::format("launch {} {}; `gpuharness debug` stops in it", launch, what),
          .launch = launch};
}

/// Returns the launch that it names, if any.
std::optional<std::uint64_t> add_first_nan(const Snapshots& failing, const journal::Names& names,
                                           FirstBadLaunches& found) {
  for (const auto& snapshot : failing) {
    if (snapshot.non_finite == 0) continue;
    found.findings.push_back(bad_launch_finding(first_nan_rule, snapshot.launch,
                                                "wrote " + names.text(snapshot.non_finite)));
    return snapshot.launch;
  }
  found.remarks.emplace_back("no launch was seen to write a NaN or an infinity");
  return std::nullopt;
}

/// The digests of each replay's snapshot at `index`. A replay with fewer snapshots gives none.
std::set<std::optional<std::uint64_t>> digests_at(std::size_t index,
                                                  const std::vector<Snapshots>& replays) {
  std::set<std::optional<std::uint64_t>> digests;
  for (const Snapshots& snapshots : replays) {
    if (index < snapshots.size()) {
      digests.insert(snapshots[index].digest);
    } else {
      digests.insert(std::nullopt);
    }
  }
  return digests;
}

/// Some output varies among passing replays too, as it does with atomics. Such a launch is named
/// only if no other differs.
void add_first_divergence(const Snapshots& failing, const std::vector<Snapshots>& passing,
                          FirstBadLaunches& found) {
  if (passing.empty()) {
    found.remarks.emplace_back(
        "every replay failed, so there is no passing attempt to compare with");
    return;
  }
  std::optional<std::uint64_t> first_varying;
  for (std::size_t i = 0; i < failing.size(); ++i) {
    const auto passing_digests = digests_at(i, passing);
    if (passing_digests.contains(failing[i].digest)) continue;
    if (passing_digests.size() == 1) {
      found.findings.push_back(bad_launch_finding(
          first_divergence_rule, failing[i].launch,
          "is the first whose output differs between a passing and a failing attempt"));
      return;
    }
    if (!first_varying) first_varying = failing[i].launch;
  }
  if (first_varying) {
    found.findings.push_back(bad_launch_finding(
        first_divergence_rule, *first_varying,
        "is the first whose output differs, though it does so between passing attempts too"));
  } else {
    found.remarks.emplace_back(
        "passing and failing attempts leave the same device memory, so the difference is on the "
        "host");
  }
}

}  // namespace

FirstBadLaunches find_first_bad_launches(const Snapshots& failing, const journal::Names& names,
                                         const std::vector<Snapshots>& passing,
                                         std::uint64_t scan_bytes) {
  FirstBadLaunches found;
  const auto nan_launch = add_first_nan(failing, names, found);
  add_first_divergence(failing, passing, found);

  // Memory that was not searched matters only if it could hide a NaN before the one that was found.
  const auto remark_on_first = [&](std::uint32_t journal::MemorySnapshot::*flag,
                                   const std::string& text) {
    const auto first = std::find_if(failing.begin(), failing.end(),
                                    [&](const auto& snapshot) { return snapshot.*flag != 0; });
    if (first == failing.end() || (nan_launch && first->launch > *nan_launch)) return;
    found.remarks.push_back(fmt::format("launch {} {}", first->launch, text));
  };
  remark_on_first(
      &journal::MemorySnapshot::untyped,
      "changed a buffer whose element type is unknown; such buffers are not searched for NaN");
  remark_on_first(
      &journal::MemorySnapshot::cut_short,
      fmt::format(
          "reaches more than GPUHARNESS_SCAN_MB={}; the rest of its buffers was not looked at",
          scan_bytes >> 20));
  return found;
}

bool names_first_bad_launch(const analysis::Finding& finding) {
  return finding.rule == first_nan_rule || finding.rule == first_divergence_rule;
}

const analysis::Finding* earliest_bad_launch(const analysis::Findings& findings) {
  const analysis::Finding* earliest = nullptr;
  for (const auto& finding : findings) {
    if (!names_first_bad_launch(finding)) continue;
    if (earliest == nullptr || finding.launch < earliest->launch) earliest = &finding;
  }
  return earliest;
}

}  // namespace gpuharness::replay
