#include "tool/analysis/kernel_metrics.hpp"

#include <stdexcept>

#include "tool/analysis/quartiles.hpp"

namespace gpuharness::analysis {
namespace {

// A new row also needs a line in docs/result.schema.json.
constexpr KernelMetric kernel_metric_table[] = {
    {.name = kernel_metric::count,
     .label = "Launches",
     .aggregate = Aggregate::sum,
     .read = [](const KernelRecords& kernel) { return kernel.executions; },
     .terminal = TerminalColumn{.heading = "count", .width = 8},
     .page_heading = "Count",
     .diff = DiffPolicy{.baseline_key = "launches",
                        .noun = "launches",
                        .singular = "launch",
                        .preposition = "of",
                        .known_from_launches = true}},

    {.name = kernel_metric::timed,
     .label = "Timed launches",
     .aggregate = Aggregate::sum,
     .read = [](const KernelRecords& kernel) { return kernel.tally.timing.count; }},

    {.name = kernel_metric::total_ns,
     .label = "Total",
     .unit = Unit::nanoseconds,
     .aggregate = Aggregate::sum,
     .read = [](const KernelRecords& kernel) { return kernel.tally.timing.total_ns; },
     .terminal = TerminalColumn{.heading = "total"},
     .page_heading = "Total"},

    {.name = "min_ns",
     .label = "Shortest",
     .unit = Unit::nanoseconds,
     .read = [](const KernelRecords& kernel) { return kernel.tally.timing.min_ns; },
     .terminal = TerminalColumn{.heading = "min"}},

    {.name = "median_ns",
     .label = "Median",
     .unit = Unit::nanoseconds,
     .read = [](const KernelRecords& kernel) { return quartiles_of(kernel.durations_ns).median; },
     .terminal = TerminalColumn{.heading = "median", .zero_is_unknown = true},
     .page_heading = "Median"},

    {.name = "spread_ns",
     .label = "Interquartile range",
     .unit = Unit::nanoseconds,
     .read = [](const KernelRecords& kernel) { return quartiles_of(kernel.durations_ns).range(); }},

    {.name = "max_ns",
     .label = "Longest",
     .unit = Unit::nanoseconds,
     .aggregate = Aggregate::largest,
     .read = [](const KernelRecords& kernel) { return kernel.tally.timing.max_ns; },
     .terminal = TerminalColumn{.heading = "max"}},

    {.name = "registers",
     .label = "Registers",
     .aggregate = Aggregate::largest,
     .read =
         [](const KernelRecords& kernel) { return std::uint64_t{kernel.tally.sample.registers}; },
     .terminal = TerminalColumn{.heading = "regs", .width = 5},
     .page_heading = "Registers",
     .diff = DiffPolicy{.baseline_key = "registers",
                        .noun = "registers",
                        .singular = "register",
                        .same_gpu_only = true}},

    {.name = "shared_bytes",
     .label = "Shared memory",
     .unit = Unit::bytes,
     .aggregate = Aggregate::largest,
     .read =
         [](const KernelRecords& kernel) {
           return std::uint64_t{kernel.tally.sample.shared_bytes};
         },
     .terminal = TerminalColumn{.heading = "shared"}},

    {.name = "local_bytes",
     .label = "Local memory",
     .unit = Unit::bytes,
     .aggregate = Aggregate::largest,
     .read =
         [](const KernelRecords& kernel) { return std::uint64_t{kernel.tally.sample.local_bytes}; },
     .terminal = TerminalColumn{.heading = "local"},
     .page_heading = "Local",
     .diff =
         DiffPolicy{.baseline_key = "local_bytes", .noun = "local memory", .same_gpu_only = true}},

    {.name = kernel_metric::code_hash,
     .label = "Hash of the machine code",
     .read = [](const KernelRecords& kernel) { return kernel.code_hash; }},

    {.name = kernel_metric::typical_launch,
     .label = "Typical launch",
     .read = [](const KernelRecords& kernel) { return kernel.typical_launch; }},
};

std::size_t kernel_metric_index(std::string_view name) {
  for (std::size_t index = 0; index < std::size(kernel_metric_table); ++index) {
    if (name == kernel_metric_table[index].name) return index;
  }
  throw std::invalid_argument("there is no kernel metric named " + std::string(name));
}

}  // namespace

std::span<const KernelMetric> kernel_metrics() { return kernel_metric_table; }

std::optional<std::uint64_t> KernelRow::get(std::string_view metric) const {
  return values_[kernel_metric_index(metric)];
}

void KernelRow::set(std::string_view metric, std::uint64_t value) {
  values_[kernel_metric_index(metric)] = value;
}

}  // namespace gpuharness::analysis
