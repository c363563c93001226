#pragma once

#include "tool/results/catalogue.hpp"

namespace gpuharness::report {

/// Summarises a run in about one screen of plain text. It is printed after a profiled ctest run,
/// and by `gpuharness report`.
std::string run_summary(const results::Catalogue& catalogue);

}  // namespace gpuharness::report
