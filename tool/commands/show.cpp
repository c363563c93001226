// `gpuharness show`: prints the newest attempt at a case.

#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/report/terminal.hpp"

namespace gpuharness::commands {

int show(const CaseArgument& which, bool all_rows) {
  constexpr std::size_t default_rows = 15;
  const std::size_t rows = all_rows ? report::all_rows : default_rows;
  const results::Attempt attempt = which.find(results::Prefer::newest);
  os::write_all(STDOUT_FILENO, report::case_tables(attempt, rows));
  if (attempt.result.went_wrong()) return 0;
  if (const auto failure = results::failure_in_same_run(attempt)) {
    os::write_all(STDOUT_FILENO, std::string("\nAnother attempt of this run ") +
                                     results::name_of(failure->result.status) + ": " +
                                     os::printable(failure->folder.string()) + "\n");
  }
  return 0;
}

}  // namespace gpuharness::commands
