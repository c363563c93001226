#pragma once

#include "tool/results/json.hpp"
#include "tool/results/store.hpp"

namespace gpuharness::report {

/// Adds the commands that replay an attempt to its details in the page. A page is mostly read on
/// another machine than the one that made it, so only those under "in_place" have absolute paths.
void add_commands(const results::Attempt& attempt, results::Json& details);

}  // namespace gpuharness::report
