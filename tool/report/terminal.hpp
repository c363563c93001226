#pragma once

#include <string>

#include "tool/results/store.hpp"

namespace gpuharness::report {

/// A command to paste, such as "/usr/bin/gpuharness debug FOLDER".
std::string command_for(const char* subcommand, const results::Attempt& attempt);

/// What is known of a fault or hang, in a few lines.
std::string fault_lines(const analysis::Fault& fault);

std::string finding_line(const analysis::Finding& finding);

/// Why a case went wrong, in one line: its fault, or else its first failure.
std::string cause_line(const results::Result& result);

/// The same in full: every failure, the fault and the findings.
std::string cause_lines(const results::Result& result);

/// The few lines that follow a case that went wrong.
/// `saved` is whether its result is on disk. `cut_short_by` is empty unless the process ended
/// first.
std::string failure_lines(const results::Attempt& attempt, bool saved,
                          const std::string& cut_short_by);

/// The same for a whole program that went well.
std::string pass_lines(const results::Attempt& attempt);

/// What `gpuharness show` prints. Tables are cut after `max_rows`.
std::string case_tables(const results::Attempt& attempt, std::size_t max_rows);

}  // namespace gpuharness::report
