#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tool/analysis/identity.hpp"
#include "tool/analysis/metric.hpp"

namespace gpuharness::analysis {

enum class Direction {
  worse,
  better,
  unclear,  ///< A figure changed by more than its tolerance, but noise could explain that.
};

/// A source line whose part in a figure has changed.
struct LineChange {
  std::string key;   ///< As in KernelWork::lines.
  std::string file;  ///< Where the line is in the new run.
  std::uint32_t line = 0;
  std::optional<std::uint64_t> before;  ///< The base lacks a line that is new, edited or was cheap.
  std::uint64_t after = 0;
};

/// One difference in one case.
struct Change {
  enum class Kind {
    verdict,   ///< The case no longer passes, or passes again.
    metric,    ///< A total or a kernel metric.
    gpu_time,  ///< The median of the repeated GPU times.
    work,      ///< A figure from line counts.
  };

  Kind kind = Kind::metric;
  Direction direction = Direction::worse;
  std::uint64_t before = 0;
  std::uint64_t after = 0;

  // A change of a verdict or of a time has neither of these two.
  Unit unit = Unit::count;
  const DiffPolicy* policy = nullptr;

  /// A total has no kernel. A time has the one whose own time changed most, if that is known.
  std::optional<KernelId> kernel;
  std::string kernel_label;  ///< It tells the kernel from the case's others, on both sides.
  std::uint64_t kernel_ns_before = 0;
  std::uint64_t kernel_ns_after = 0;
  std::optional<bool> has_other_code;  ///< Whether the kernel's machine code has changed.
  std::vector<LineChange> lines;       ///< The lines that grew most, with the largest first.
  const char* why_unclear = nullptr;   ///< It completes ", but ".

  std::uint64_t size() const { return after > before ? after - before : before - after; }
};

}  // namespace gpuharness::analysis
