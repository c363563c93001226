#pragma once

#include "tool/results/catalogue.hpp"

namespace gpuharness::commands {

/// Writes report.html and junit.xml into an artifact folder, and prints where the page is. Nobody
/// named these files, so one that gpuharness did not write is left alone, with a notice.
void write_ctest_reports(const results::Catalogue& catalogue, const os::Path& folder);

/// Deletes those two files, if gpuharness wrote them.
void remove_ctest_reports(const os::Path& folder);

}  // namespace gpuharness::commands
