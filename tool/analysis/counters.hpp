#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/journal/counter_names.hpp"
#include "common/journal/scope.hpp"

/// What the hardware counters and the CUDA driver say about one launch, and what follows from that.
namespace gpuharness::analysis {

struct MeasuredLaunch {
  std::string kernel;
  std::uint64_t launch = 0;
  journal::Dim3 grid{};
  journal::Dim3 block{};
  std::map<std::string, double> values;  ///< By the names in counter_names.hpp.

  std::optional<double> value(const char* name) const;
};

/// The slowest comes first.
std::vector<MeasuredLaunch> measured_launches(const journal::Scope& scope,
                                              const journal::Names& names);

/// How many of a multiprocessor's warps a launch can keep resident, and why no more.
struct Occupancy {
  enum class Limit { none, grid, registers, shared_memory, small_blocks, block_size, unknown };
  double possible = 0;  ///< A share from 0 to 1.
  Limit limit = Limit::none;
};

std::optional<Occupancy> occupancy_of(const MeasuredLaunch& launch);

enum class Bound {
  dram,
  l2,
  l1,
  compute,
  short_launch,  ///< This and the others hold only if no unit is near its peak.
  few_blocks,
  latency,
};

/// Gives nothing for a launch without hardware counters.
std::optional<Bound> bound_of(const MeasuredLaunch& launch);

}  // namespace gpuharness::analysis
