#pragma once

#include <optional>

#include "tool/ctest/logs.hpp"
#include "tool/ctest/run_record.hpp"

namespace gpuharness::commands {

/// Keeps the artifact folders of the current ctest run within their size limit, prints the summary
/// and writes the report.
void finish_ctest_run(std::optional<ctest::RecordedRun> run,
                      const std::optional<ctest::RunLog>& log);

}  // namespace gpuharness::commands
