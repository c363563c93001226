#include "tool/report/units.hpp"

#include <fmt/core.h>

#include <array>

namespace gpuharness::report {
namespace {

/// Each of `units` is `factor` times as large as the one before it.
std::string in_fitting_unit(std::uint64_t amount, double factor,
                            const std::array<const char*, 4>& units) {
  auto value = static_cast<double>(amount);
  std::size_t unit = 0;
  for (; value >= factor && unit + 1 < units.size(); ++unit) value /= factor;
  int decimals = 0;
  if (unit > 0 && value < 100) decimals = value < 10 ? 2 : 1;
  return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

}  // namespace

std::string duration_text(std::uint64_t ns) {
  return in_fitting_unit(ns, 1000, {"ns", "us", "ms", "s"});
}

std::string bytes_text(std::uint64_t bytes) {
  return in_fitting_unit(bytes, 1024, {"B", "KiB", "MiB", "GiB"});
}

std::string metric_text(std::uint64_t value, analysis::Unit unit) {
  if (unit == analysis::Unit::nanoseconds) return duration_text(value);
  if (unit == analysis::Unit::bytes) return bytes_text(value);
  return std::to_string(value);
}

}  // namespace gpuharness::report
