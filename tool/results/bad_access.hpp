#pragma once

#include "common/journal/scope.hpp"
#include "tool/results/host_calls.hpp"

namespace gpuharness::results {

/// Puts an access outside an allocation into words. `subject` is what made it, if that is a kernel.
/// The finding is placed at the copy, if it was one, and otherwise at the allocation.
analysis::Finding bad_access_finding(const journal::BadAccess& access, const journal::Names& names,
                                     HostCalls& calls, const std::string& subject = {});

/// Whether the finding is about a changed pattern, and so does not say what changed it.
bool lacks_writer(const analysis::Finding& finding);

}  // namespace gpuharness::results
