// `gpuharness show`: prints the newest attempt at a case.

#include <unistd.h>

#include "tool/commands/commands.hpp"
#include "tool/report/terminal.hpp"

namespace gpuharness::commands {

int show(const CaseArgument& which, bool all_rows) {
  constexpr std::size_t default_rows = 15;
  const std::size_t rows = all_rows ? report::all_rows : default_rows;
  os::write_all(STDOUT_FILENO, report::case_tables(which.find(results::Prefer::newest), rows));
  return 0;
}

}  // namespace gpuharness::commands
