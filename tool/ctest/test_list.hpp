#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tool/ctest/command_line.hpp"

/// `gpuharness ctest` runs a build tree that has none of gpuharness's CTest scripts. What those
/// would tell each supervisor about its test is in a list instead, which is made before the run.
namespace gpuharness::ctest {

struct ListedTest {
  std::string name;
  os::Strings command;
  std::string timeout;  ///< In seconds. It is empty if there is none, or if it is left to CTest.
  std::string skip_code;
  bool will_fail = false;
  bool replaces_preload = false;  ///< Its own LD_PRELOAD keeps the adapters out.

  void fields(auto& visit) { visit(name, command, timeout, skip_code, will_fail); }
};

/// Reads the output of `ctest --show-only=json-v1`. Throws std::exception if it is anything else.
std::vector<ListedTest> parse_test_list(const std::string& json, const CommandLine& command_line,
                                        const std::string& default_timeout);

/// The list has a line for each test, which begins with the hash of its command. A supervisor can
/// thus find its test without reading the others. Tests with the same command are left out.
std::string test_list_text(const std::vector<ListedTest>& tests);

/// `words` is the command line of a child of ctest.
std::optional<ListedTest> find_listed_test(std::string_view list, const os::Strings& words);

/// Gives the list of the `gpuharness ctest` above this process, or nothing if there is none.
std::vector<ListedTest> tests_of_enclosing_run();

/// Under `gpuharness ctest`, sets the variables that describe the calling supervisor's test.
void learn_of_own_test();

}  // namespace gpuharness::ctest
