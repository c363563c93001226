#include "tool/ctest/test_list.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "common/debuginfo/mapped_file.hpp"
#include "common/os/signature.hpp"
#include "common/protocol/ctest_variables.hpp"
#include "common/protocol/packing.hpp"
#include "common/protocol/variables.hpp"
#include "common/settings/origin.hpp"
#include "tool/ctest/obstacles.hpp"
#include "tool/results/json.hpp"

namespace gpuharness::ctest {
namespace {

/// Empty arguments do not count, because protocol::test_start_variable is split without them.
std::string start_of_line_for(os::Strings command) {
  std::erase(command, "");
  return "\n" + std::to_string(os::stable_hash(os::join(command, "\x1f"))) + " ";
}

/// `rest` is the list from just after the hash that begins a line.
ListedTest test_at_start_of(std::string_view rest) {
  return protocol::unpack<ListedTest>(os::from_hex(std::string(rest.substr(0, rest.find('\n')))));
}

/// Returns whether it is the same to the property whether CTest or a supervisor ends a hang.
bool read_listed_property(const std::string& name, const results::Json& value, ListedTest& test) {
  if (name == "TIMEOUT") test.timeout = value.dump();
  if (name.starts_with("ENVIRONMENT")) {
    test.replaces_preload |= std::ranges::any_of(value, [](const std::string& entry) {
      return entry.starts_with("LD_PRELOAD=") && !entry.starts_with("LD_PRELOAD=path_list_");
    });
  }
  if (name == "WILL_FAIL") test.will_fail = value;
  if (name == "SKIP_RETURN_CODE") {
    test.skip_code = value.dump();
    return value > 1;  // A hung case exits with 1.
  }
  if (name == "SKIP_REGULAR_EXPRESSION") return value.size() == 1 && value[0] == gtest_skip_pattern;
  return std::ranges::count(properties_understood_by_hooks(), name) > 0;
}

}  // namespace

std::vector<ListedTest> parse_test_list(const std::string& json, const CommandLine& command_line,
                                        const std::string& default_timeout) {
  const results::Json listing = results::Json::parse(json);
  std::vector<ListedTest> tests;
  for (const auto& entry : listing.at("tests")) {
    ListedTest test{entry.at("name"), entry.value("command", os::Strings{})};
    if (command_line.unknown_option.empty()) test.timeout = default_timeout;
    bool may_keep_timeout = !command_line.repeats_after_timeout;
    for (const auto& property : entry.value("properties", results::Json::array())) {
      if (!read_listed_property(property.at("name"), property.at("value"), test))
        may_keep_timeout = false;
    }
    if (!may_keep_timeout) test.timeout.clear();
    if (!test.command.empty()) tests.push_back(std::move(test));
  }
  return tests;
}

std::string test_list_text(const std::vector<ListedTest>& tests) {
  std::map<std::string, std::vector<const ListedTest*>> by_command;
  for (const ListedTest& test : tests) by_command[start_of_line_for(test.command)].push_back(&test);
  std::string text;
  for (const auto& [start, sharing] : by_command) {
    if (sharing.size() == 1) text += start + os::to_hex(protocol::pack(*sharing[0]));
  }
  return text;
}

std::optional<ListedTest> find_listed_test(std::string_view list, const os::Strings& words) {
  // The command line of a script begins with its interpreter, and perhaps one option for that.
  for (std::size_t skipped = 0; skipped <= 2 && skipped < words.size(); ++skipped) {
    const std::string start =
        start_of_line_for({words.begin() + static_cast<std::ptrdiff_t>(skipped), words.end()});
    const std::size_t found = list.find(start);
    if (found != std::string_view::npos) return test_at_start_of(list.substr(found + start.size()));
  }
  return std::nullopt;
}

std::vector<ListedTest> tests_of_enclosing_run() {
  std::vector<ListedTest> tests;
  const debuginfo::MappedFile list(os::env(protocol::test_list_variable).value_or(""));
  for (const std::string& line : os::split(list.content(), "\n"))
    tests.push_back(test_at_start_of(line.substr(line.find(' ') + 1)));
  return tests;
}

void learn_of_own_test() {
  const auto file = os::env(protocol::test_list_variable);
  // The tests of an attached program, and the workers of a test, have been told already.
  if (!file || os::env(settings::CtestRun::test_variable)) return;
  const os::Strings start = os::split(os::env(protocol::test_start_variable).value_or(""), "\x1f");
  if (start.size() < 2) return;
  const debuginfo::MappedFile list(*file);
  const auto test = find_listed_test(list.content(), {start.begin() + 1, start.end()});
  if (!test) return;
  setenv(settings::CtestRun::test_variable, test->name.c_str(), 1);
  setenv(protocol::ctest_timeout_variable, test->timeout.c_str(), 1);
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  const auto elapsed_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000 - std::stoll(start[0]);
  setenv(protocol::ctest_elapsed_variable, std::to_string(elapsed_ms).c_str(), 1);
  setenv(protocol::skip_code_variable, test->skip_code.c_str(), 1);
}

}  // namespace gpuharness::ctest
