#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/journal/scope.hpp"
#include "tool/analysis/findings.hpp"
#include "tool/replay/non_finite_origin.hpp"

/// Finds the launch at which a wrong result first shows in device memory, from the snapshots that
/// replays took after each launch. There are two findings, `first-nan` and `first-divergence`.
namespace gpuharness::replay {

struct FirstBadLaunches {
  analysis::Findings findings;  ///< They have no kernel, file and line yet.
  os::Strings remarks;          ///< They say why a finding is missing, or may be too late a launch.
};

/// Compares a failing replay with any number of passing ones. `names` are those of the failing
/// replay, and `scan_bytes` is the most that one snapshot looked at.
FirstBadLaunches find_first_bad_launches(const Snapshots& failing, const journal::Names& names,
                                         const std::vector<Snapshots>& passing,
                                         std::uint64_t scan_bytes,
                                         const RejectedValue& rejected = {});

/// Whether `finding` is one of the two.
bool names_first_bad_launch(const analysis::Finding& finding);

}  // namespace gpuharness::replay
