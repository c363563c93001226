#pragma once

#include <optional>

#include "tool/analysis/counters.hpp"
#include "tool/analysis/line_profile.hpp"
#include "tool/replay/replayer.hpp"

/// The replays of `gpuharness profile`. Counting lines slows a kernel, so the first replay does
/// that, and the second reads the hardware counters of the kernels that then matter most.
namespace gpuharness::replay {

/// A kernel of the case, with the launch of it whose counters are read.
struct ChosenKernel {
  std::string name;
  std::uint64_t launches = 0;  ///< It is 0 if only graphs ran the kernel.
  std::size_t shapes = 0;
  std::string launch_key;  ///< As protocol::pass::ReadCounters::launch_key gives it.
};

struct KernelMeasurement {
  std::vector<ChosenKernel> kernels;  ///< The costliest comes first.
  os::Strings others;                 ///< The names of the kernels that were not measured.
  analysis::LineProfile lines;
  std::vector<analysis::MeasuredLaunch> launches;
  os::Strings warnings;
};

/// `wanted` is the value of --kernel. Throws std::runtime_error if the case cannot be replayed, or
/// launches no such kernel.
KernelMeasurement measure_kernels(const results::Result& original,
                                  const settings::Settings& settings,
                                  const std::optional<std::string>& wanted);

}  // namespace gpuharness::replay
