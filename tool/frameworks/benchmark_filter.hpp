#pragma once

#include <string>

#include "common/os/text.hpp"

/// Google Benchmark selects benchmarks only by one POSIX regular expression.
namespace gpuharness::frameworks {

/// Returns a filter that lists `names`.
std::string filter_listing(const os::Strings& names);

/// Returns a filter that matches the names in `wanted` and no other name in `all`. It spells out
/// only as much of a name as sets it apart from the unwanted ones, so a few exceptions among
/// thousands of names give a short filter.
std::string filter_among(const os::Strings& wanted, const os::Strings& all);

}  // namespace gpuharness::frameworks
