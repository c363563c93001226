#include "tool/ctest/command_line.hpp"

namespace gpuharness::ctest {
namespace {

/// Returns the member that stores an option's value, or null if the value is of no interest.
std::string* value_of_option(std::string_view option, CommandLine& line) {
  if (option == "-R" || option == "--tests-regex") return &line.include;
  if (option == "-E" || option == "--exclude-regex") return &line.exclude;
  if (option == "--timeout") return &line.timeout;
  if (option == "--preset") return &line.preset;
  if (option == "--resource-spec-file") return &line.resource_spec_file;
  return nullptr;
}

/// Accepts -j alone, or with a job count joined to it as in -j8.
bool is_jobs_option(std::string_view option) {
  return option.starts_with("-j") &&
         option.find_first_not_of("0123456789", 2) == std::string_view::npos;
}

void note_mode(std::string_view option, CommandLine& line) {
  if (is_jobs_option(option) || option == "--parallel" || option == "--preset") {
    line.may_be_parallel = true;
  } else if (option == "-N" || option == "--show-only") {
    line.only_lists = true;
  } else if (option == "-S" || option == "-SP" || option == "--script") {
    line.runs_script = true;
  }
}

}  // namespace

// This is not done with CLI11, because ctest has some hundred other options that differ between its
// versions, and some of them, such as -SP and -LE, would be read as groups of one-letter flags.
CommandLine parse_command_line(const os::Strings& words, const os::Variables& environment) {
  CommandLine line{.may_be_parallel = environment.contains("CTEST_PARALLEL_LEVEL")};
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string_view word = words[index];
    const std::size_t equals = word.find('=');
    const std::string_view option = word.substr(0, equals);
    note_mode(option, line);
    std::string* const value = value_of_option(option, line);
    if (value == nullptr) continue;
    if (equals != std::string_view::npos) {
      *value = word.substr(equals + 1);
    } else if (index + 1 < words.size()) {
      *value = words[++index];
    }
  }
  return line;
}

CommandLine read_command_line(pid_t ctest) {
  return parse_command_line(os::command_line_of(ctest), os::all_variables());
}

}  // namespace gpuharness::ctest
