#pragma once

#include <limits>
#include <string>

#include "tool/results/store.hpp"

/// Plain text about one attempt, for the console and for other reports to quote. A function whose
/// name ends in "_lines" ends each line with a line feed.
namespace gpuharness::report {

/// Gives a command that the user can paste, such as "/usr/bin/gpuharness debug FOLDER".
std::string command_for(const char* subcommand, const results::Attempt& attempt);

/// Says what is known about a fault or a hang. `labels` are those of its result. Without them,
/// its kernels are told only from each other.
std::string fault_lines(const analysis::Fault& fault, const analysis::KernelLabels& labels);
std::string fault_lines(const analysis::Fault& fault);

/// Gives "FILE:LINE: KERNEL: MESSAGE [RULE]" and a line feed, without the parts that do not apply.
/// A finding with details has its place and kernel in them, so it gives "MESSAGE [RULE]" and then
/// each detail on an indented line.
std::string finding_line(const analysis::Finding& finding,
                         const analysis::KernelLabels& labels = analysis::KernelLabels());

/// Says in one line, without a line feed, why an attempt went wrong: its fault, or else its first
/// failure and what wrote the wrong value.
std::string cause_line(const results::Result& result);

/// Lists the explanation of an attempt's wrong result, its failures, its fault and other findings.
std::string cause_lines(const results::Result& result, bool with_unconfirmed = false);

/// Such a finding may describe correct code, so it appears only where the user looks at its case.
bool is_unconfirmed(const analysis::Finding& finding);

/// The text that is printed after a case that went wrong. `saved` is whether its result is on disk.
/// `cut_short_by` says what ended the process, and is empty if the case reached its own end.
std::string failure_lines(const results::Attempt& attempt, bool saved,
                          const std::string& cut_short_by);

/// The text that is printed after a program that passed under `gpuharness run`.
std::string pass_lines(const results::Attempt& attempt);

constexpr std::size_t all_rows = std::numeric_limits<std::size_t>::max();

/// The text that `gpuharness show` prints. Each table is cut off after `max_rows`. With `all_rows`,
/// the kernels' whole names are listed too.
std::string case_tables(const results::Attempt& attempt, std::size_t max_rows);

/// Gives a line that begins with "warning: " for each text.
std::string warning_lines(const os::Strings& warnings);

}  // namespace gpuharness::report
