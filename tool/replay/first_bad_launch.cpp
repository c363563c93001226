#include "tool/replay/first_bad_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "common/protocol/non_finite_write.hpp"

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
                                           const RejectedValue& rejected, FirstBadLaunches& found) {
  const NonFiniteOrigin origin = find_non_finite_origin(failing, names, rejected);
  if (!origin.remark.empty()) found.remarks.push_back(origin.remark);
  if (origin.launch == 0) return std::nullopt;
  const std::string what = origin.doubt.empty() ? origin.text : origin.text + "; " + origin.doubt;
  analysis::Finding finding = bad_launch_finding(first_nan_rule, origin.launch, what);
  finding.element = origin.element;
  if (!origin.doubt.empty()) {
    finding.confirmed = false;
    // The debugger prefers the traced store.
    if (rejected.writer) finding.message = fmt::format("launch {} {}", origin.launch, what);
  }
  found.findings.push_back(std::move(finding));
  return origin.launch;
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
                                         std::uint64_t scan_bytes, const RejectedValue& rejected) {
  FirstBadLaunches found;
  const auto nan_launch = add_first_nan(failing, names, rejected, found);
  if (!passing.empty()) {
    add_first_divergence(failing, passing, found);
  } else if (!nan_launch && !rejected.writer) {
    found.remarks.emplace_back(
        "every replay failed, so there is no passing attempt to compare with");
  }

  // Memory that was not searched matters only if it could hide a NaN before the one that was found.
  const auto remark_on_first = [&](std::uint32_t journal::MemorySnapshot::*flags,
                                   std::uint32_t flag, const std::string& text) {
    const auto first = std::find_if(failing.begin(), failing.end(), [&](const auto& snapshot) {
      return (snapshot.*flags & flag) != 0;
    });
    if (first == failing.end() || (nan_launch && first->launch > *nan_launch)) return;
    found.remarks.push_back(fmt::format("launch {} {}", first->launch, text));
  };
  constexpr auto gaps = &journal::MemorySnapshot::cut_short;
  remark_on_first(
      &journal::MemorySnapshot::untyped, 1,
      "changed a buffer whose element type is unknown, which cannot be searched in full; "
      "host debug information (nvcc -g) gives the types inside structs");
  remark_on_first(
      gaps, protocol::too_many_bytes,
      fmt::format(
          "reaches more than GPUHARNESS_SCAN_MB={}; the rest of its buffers was not looked at",
          scan_bytes >> 20));
  remark_on_first(gaps, protocol::too_many_buffers,
                  "reaches so many buffers that only some were looked at");
  remark_on_first(gaps, protocol::unreadable_memory,
                  "reaches memory that could not be read, and was not looked at");
  return found;
}

bool names_first_bad_launch(const analysis::Finding& finding) {
  return finding.rule == first_nan_rule || finding.rule == first_divergence_rule;
}

}  // namespace gpuharness::replay
