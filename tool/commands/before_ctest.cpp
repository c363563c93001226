// `gpuharness before-ctest`, which cmake/detail/ctest/hooks.cmake runs before ctest reads any test.
#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/commands/ctest_reports.hpp"
#include "tool/ctest/run_plan.hpp"
#include "tool/ctest/run_record.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::commands {
namespace {

/// The scripts use an answer only if the exit code is 0, so half an answer must not give that.
int print_answer(const std::string& code) { return os::write_all(STDOUT_FILENO, code) ? 0 : 1; }

/// The run may be interrupted, or record nothing. The last run's reports must not pass for its own.
void begin_reports(const settings::CtestRun& run, const ctest::RunRecord& record) {
  for (const auto& folder : record.folders) remove_ctest_reports(folder.dir);
  ctest::write_run_record(run, record);
}

}  // namespace

int before_ctest(pid_t ctest_pid, const std::string& generated_folder) {
  support::hold_file_size_signal();
  const ctest::RunFacts facts = ctest::gather_run_facts(ctest_pid, generated_folder);
  const ctest::BatchPlan batch_plan = ctest::plan_batches(facts);
  const auto& failures = batch_plan.renumbered_failures;
  if (failures && *failures != facts.last_failures) {
    ctest::replace_last_failures(facts.tested, *failures);
  }
  ctest::RunPlan plan = ctest::plan_run(facts, batch_plan);
  try {
    const auto record = ctest::make_run_record(ctest_pid, facts, batch_plan.batches);
    if (record) begin_reports(facts.run, *record);
  } catch (const std::system_error&) {
    // The tests can run in a build tree that cannot be written, but the scripts must not try to.
    plan.erase("_gpuharness_attached_tests");
  }
  return print_answer(ctest::code_of(plan));
}

}  // namespace gpuharness::commands
