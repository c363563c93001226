#pragma once

#include <cstdint>
#include <string>

#include "tool/analysis/metric.hpp"

/// Formats figures for people. page/format.js does the same inside the report page.
namespace gpuharness::report {

/// Rounds to three significant digits, as in "912 ns" or "1.25 ms".
std::string duration_text(std::uint64_t ns);

/// Rounds to three significant digits, as in "512 B" or "1.50 MiB".
std::string bytes_text(std::uint64_t bytes);

/// Formats the value of a metric as its unit asks. A count is not rounded.
std::string metric_text(std::uint64_t value, analysis::Unit unit);

}  // namespace gpuharness::report
