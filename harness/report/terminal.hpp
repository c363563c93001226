#pragma once

#include <string>

#include "harness/artifacts/recorder.hpp"

namespace gpuharness::report {

/// A command to paste, such as "/usr/bin/gpuharness debug FOLDER".
std::string command_for(const char* subcommand, const artifacts::Attempt& attempt);

/// The few lines that follow a case that went wrong.
std::string failure_lines(const artifacts::Recorded& recorded);

/// What `gpuharness show` prints. Tables are cut after `max_rows`.
std::string case_tables(const artifacts::Attempt& attempt, std::size_t max_rows);

}  // namespace gpuharness::report
