#pragma once

#include "tool/results/store.hpp"

namespace gpuharness::replay {

os::Strings tool_names();

/// Runs the case alone under one of those tools, prints the output and files it, with any report,
/// beside the trace. Returns 0 if the tool and the case had no complaint.
/// Throws std::runtime_error if the tool is not installed.
int run_under(const std::string& tool, const os::Strings& arguments,
              const results::Attempt& attempt, const settings::Settings& settings);

}  // namespace gpuharness::replay
