#include "tool/report/terminal_tables.hpp"

#include <fmt/core.h>

#include "tool/report/markup.hpp"
#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

constexpr std::size_t widest_name_in_table = 110;

std::string kernel_cell(const analysis::KernelRow& row, const analysis::KernelMetric& metric) {
  const auto value = row.get(metric.name);
  const bool has_times = row.get(analysis::kernel_metric::timed).value_or(0) > 0;
  if (!value || (metric.unit == analysis::Unit::nanoseconds && !has_times)) return "-";
  // Every kernel has registers, so none mean that there was no device record.
  const bool has_record = row.get("registers").value_or(0) > 0;
  if (*value == 0 && (metric.terminal->zero_is_unknown || !has_record)) return "-";
  return metric_text(*value, metric.unit);
}

/// Aligns the texts that `cell_of` gives for the metrics, so that headings and values line up.
std::string kernel_columns(const auto& cell_of) {
  std::string line;
  for (const auto& metric : analysis::kernel_metrics()) {
    if (metric.terminal) line += fmt::format("{:>{}} ", cell_of(metric), metric.terminal->width);
  }
  return line;
}

std::string kernel_table_line(const analysis::KernelRow& row,
                              const analysis::KernelLabels& labels) {
  return kernel_columns([&](const auto& metric) { return kernel_cell(row, metric); }) + " " +
         os::printable(labels.signature_or_label(row.id.name)) + "\n";
}

std::string api_table_line(const analysis::ApiRow& row) {
  return fmt::format("{:>8} {:>9} {:>9}  {}\n", row.count, duration_text(row.total_ns),
                     duration_text(row.max_ns), terminal_text(row.name, widest_name_in_table));
}

template <class Row>
std::string table_lines(const std::string& heading, const std::vector<Row>& rows,
                        std::size_t max_rows, const auto& line_of) {
  if (rows.empty()) return {};
  std::string text = "\n" + heading + "\n";
  for (std::size_t i = 0; i < std::min(rows.size(), max_rows); ++i) text += line_of(rows[i]);
  if (rows.size() > max_rows) text += fmt::format("{:>8} more (--all)\n", rows.size() - max_rows);
  return text;
}

}  // namespace

std::string kernel_table_lines(const std::vector<analysis::KernelRow>& rows,
                               const analysis::KernelLabels& labels, std::size_t max_rows) {
  const std::string heading =
      kernel_columns([](const auto& metric) { return metric.terminal->heading; }) + " kernel";
  return table_lines(heading, rows, max_rows,
                     [&](const auto& row) { return kernel_table_line(row, labels); });
}

std::string kernel_name_lines(const std::vector<analysis::KernelRow>& rows) {
  return table_lines("      id  whole name", rows, rows.size(), [](const analysis::KernelRow& row) {
    return fmt::format(" #{}  {}\n", analysis::kernel_id(row.id.name), os::printable(row.id.name));
  });
}

std::string api_table_lines(const std::vector<analysis::ApiRow>& rows, std::size_t max_rows) {
  return table_lines("   count     total       max  API call", rows, max_rows, api_table_line);
}

}  // namespace gpuharness::report
