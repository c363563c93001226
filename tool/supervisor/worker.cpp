#include "tool/supervisor/worker.hpp"

#include <unistd.h>

#include "tool/report/terminal.hpp"

namespace gpuharness::supervisor {

Worker::Worker(RunState& run) : run_(run) {
  // The worker's standard output is its channel to the process that it works for.
  run.console.leave_output_to_program();
  run.on_result = [this](const results::Result& result) {
    last_failure_ = result.went_wrong() ? os::trim(report::cause_lines(result, false)) : "";
  };
}

void Worker::report_end(const support::Exit& exit) const {
  if (exit.ok() || last_failure_.empty()) return;
  os::write_file(*run_.lost_cases / (std::to_string(getpid()) + ".case"),
                 run_.progress.phase_name() + '\0' + last_failure_);
}

}  // namespace gpuharness::supervisor
