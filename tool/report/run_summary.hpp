#pragma once

#include "tool/results/catalogue.hpp"

namespace gpuharness::report {

/// The screenful that follows a profiled ctest run.
std::string run_summary(const results::Catalogue& catalogue);

}  // namespace gpuharness::report
