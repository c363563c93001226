// The two commands that the scripts in cmake/detail/ctest run while ctest reads its tests.
#include <unistd.h>

#include <limits>

#include "tool/commands/commands.hpp"
#include "tool/ctest/batch_script.hpp"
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

int plan_batches(pid_t ctest_pid, std::size_t size, const std::string& calls_file) {
  const ctest::BatchOptions options{
      .size = size, .has_include = !ctest::read_command_line(ctest_pid).include.empty()};
  const std::string calls = os::read_file(calls_file, std::numeric_limits<std::int32_t>::max());
  return print_answer(ctest::batch_script(calls, options));
}

}  // namespace gpuharness::commands
