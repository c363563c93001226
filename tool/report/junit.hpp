#pragma once

#include "tool/results/catalogue.hpp"

namespace gpuharness::report {

/// A suite for each program and a test case for each case, with its files attached in the way that
/// GitLab and Jenkins read. Their paths are relative to the working folder if they are below it.
std::string junit(const results::Catalogue& catalogue);

}  // namespace gpuharness::report
