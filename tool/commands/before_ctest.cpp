// `gpuharness before-ctest`, which cmake/detail/ctest/hooks.cmake runs before ctest reads any test.
#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/ctest/run_plan.hpp"

namespace gpuharness::commands {
namespace {

/// The scripts use an answer only if the exit code is 0, so half an answer must not give that.
int print_answer(const std::string& code) { return os::write_all(STDOUT_FILENO, code) ? 0 : 1; }

}  // namespace

int before_ctest(pid_t ctest_pid, const std::string& generated_folder) {
  const ctest::RunFacts facts = ctest::gather_run_facts(ctest_pid, generated_folder);
  return print_answer(ctest::code_of(ctest::plan_run(facts)));
}

}  // namespace gpuharness::commands
