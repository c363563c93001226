#pragma once

#include <string>

#include "harness/artifacts/result.hpp"

namespace gpuharness::artifacts {

/// Writes the scope as Chrome trace JSON into `folder`, and returns the file's name.
std::string write_chrome_trace(const os::Path& folder, const trace::Scope& scope,
                               const trace::Names& names, const Result& result);

}  // namespace gpuharness::artifacts
