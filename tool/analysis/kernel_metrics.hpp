#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/journal/scope.hpp"
#include "tool/analysis/identity.hpp"
#include "tool/analysis/metric.hpp"

/// The figures that are kept about each kernel of a case. One table, in kernel_metrics.cpp, drives
/// result.json, `gpuharness show`, `gpuharness diff`, baselines and the report page.
namespace gpuharness::analysis {

/// What a scope recorded about one kernel. A metric is computed from this alone.
struct KernelRecords {
  /// Sums over every execution, with the device record of the last one as `sample`.
  const journal::KernelTally& tally;
  /// How often the kernel ran. That includes launches whose device record never came.
  std::uint64_t executions = 0;
  /// The sorted durations of those executions that the scope holds in memory.
  std::span<const std::uint64_t> durations_ns;
  std::uint64_t code_hash = 0;
  std::uint64_t typical_launch = 0;
};

/// A column of the kernel table that `gpuharness show` prints.
struct TerminalColumn {
  const char* heading = nullptr;
  int width = 9;
  bool zero_is_unknown = false;  ///< Whether a zero is printed as a dash.
};

struct KernelMetric {
  const char* name = nullptr;   ///< The key in result.json, which must never change.
  const char* label = nullptr;  ///< The name for people.
  Unit unit = Unit::count;
  Aggregate aggregate = Aggregate::none;
  std::uint64_t (*read)(const KernelRecords& kernel) = nullptr;
  /// Without this, `gpuharness show` leaves the metric out.
  std::optional<TerminalColumn> terminal;
  /// The heading in the page's table of a case's kernels. Without it the page leaves the metric
  /// out. With it and an aggregate, the metric is also in the views of several cases or attempts.
  const char* page_heading = nullptr;
  /// Without this, the metric is neither compared nor kept in baselines. It needs an aggregate.
  std::optional<DiffPolicy> diff;
};

/// The table, in the order in which files and views list the metrics.
std::span<const KernelMetric> kernel_metrics();

/// The names of the metrics that other code depends on.
namespace kernel_metric {
constexpr const char* count = "count";
constexpr const char* timed = "timed";
constexpr const char* total_ns = "total_ns";
constexpr const char* code_hash = "code_hash";
constexpr const char* typical_launch = "typical_launch";
}  // namespace kernel_metric

/// The metrics of one kernel in one attempt.
class KernelRow {
 public:
  KernelId id;

  /// Gives nothing for a metric that the row lacks, as one stored by an earlier release may.
  /// Both functions throw std::invalid_argument for a name that is not in the table.
  std::optional<std::uint64_t> get(std::string_view metric) const;
  void set(std::string_view metric, std::uint64_t value);

  void fields(auto& visit) { visit(id.name, values_); }

 private:
  using Values = std::vector<std::optional<std::uint64_t>>;
  Values values_ = Values(kernel_metrics().size());  ///< In the order of the table.
};

}  // namespace gpuharness::analysis
