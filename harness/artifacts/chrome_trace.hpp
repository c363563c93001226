#pragma once

#include <string>

#include "harness/artifacts/call_stacks.hpp"
#include "harness/artifacts/result.hpp"

namespace gpuharness::artifacts {

/// Writes the scope as Chrome trace JSON into `folder`, and returns the file's name.
/// With `stacks`, each call shows where it was made.
std::string write_chrome_trace(const os::Path& folder, const trace::Scope& scope,
                               const trace::Names& names, const Result& result, CallStacks* stacks);

}  // namespace gpuharness::artifacts
