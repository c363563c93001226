#pragma once

#include "tool/results/catalogue.hpp"

namespace gpuharness::report {

/// Describes a run in JUnit XML, with a test suite for each program. Each case has its result and
/// trace attached in the way that GitLab and Jenkins read. The paths of those files are relative to
/// `attachment_base` if they lie below it, and otherwise absolute. It may be empty.
void write_junit(const results::Catalogue& catalogue, const os::Path& attachment_base,
                 const os::TextSink& write);

}  // namespace gpuharness::report
