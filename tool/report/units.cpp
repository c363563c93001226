#include "tool/report/units.hpp"

#include <fmt/format.h>

#include <array>

namespace gpuharness::report {
namespace {

std::string scaled(std::uint64_t count, double step, const std::array<const char*, 4>& units) {
  auto value = static_cast<double>(count);
  std::size_t unit = 0;
  for (; value >= step && unit + 1 < units.size(); ++unit) value /= step;
  const int decimals = unit == 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, units[unit]);
}

}  // namespace

std::string duration_text(std::uint64_t ns) { return scaled(ns, 1000, {"ns", "us", "ms", "s"}); }

std::string bytes_text(std::uint64_t bytes) {
  return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB"});
}

}  // namespace gpuharness::report
