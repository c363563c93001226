#pragma once

#include "tool/supervisor/process_end.hpp"
#include "tool/supervisor/run_state.hpp"

/// Every selected case is run, or is reported as not run: on the console, in a result of its own,
/// and to the process that prints the framework's summary. Each function here deals with one way in
/// which a case can miss its turn, and does nothing if there is no such case.
namespace gpuharness::supervisor {

/// The framework has ended an iteration without starting them, so they count as skipped.
void report_cases_passed_over(RunState& run);

/// The process ended in a suite's set-up, which would end the next process too.
void report_cases_of_ended_suite(const ProcessEnd& end, RunState& run);

/// The next process is only to print the summary.
void report_cases_after_stop(RunState& run);

/// No further process will be started.
void report_cases_after_last_process(const ProcessEnd& end, RunState& run);

}  // namespace gpuharness::supervisor
