#include "tool/ctest/obstacles.hpp"

#include <algorithm>
#include <array>

namespace gpuharness::ctest {
namespace {

using Obstacle = std::optional<std::string>;

/// These mean the same for a batch as for each of its cases, if all of those have the same values.
constexpr auto batch_properties = std::to_array<std::string_view>(
    {"ATTACHED_FILES", "ATTACHED_FILES_ON_FAIL", "COST", "DEF_SOURCE_LINE", "ENVIRONMENT",
     "ENVIRONMENT_MODIFICATION", "FIXTURES_REQUIRED", "LABELS", "MEASUREMENT", "PROCESSORS",
     "PROCESSOR_AFFINITY", "REQUIRED_FILES", "RESOURCE_GROUPS", "RESOURCE_LOCK", "RUN_SERIAL",
     "TIMEOUT", "WORKING_DIRECTORY", "_BACKTRACE_TRIPLES"});

/// These keep a case out of batches, but do not depend on who ends a hang.
constexpr auto further_hook_properties = std::to_array<std::string_view>(
    {"DEPENDS", "DISABLED", "FAIL_REGULAR_EXPRESSION", "FIXTURES_CLEANUP", "FIXTURES_SETUP",
     "GENERATED_RESOURCE_SPEC_FILE", "_CMAKE_TEST_BUILD_DEPENDS"});

/// With these flags of GoogleTest, no case decides whether another one runs.
constexpr auto batch_flags = std::to_array<std::string_view>(
    {"also_run_disabled_tests", "brief", "catch_exceptions", "color", "death_test_style", "filter",
     "output", "print_time", "print_utf8", "random_seed", "recreate_environments_when_repeating",
     "repeat", "shuffle", "stack_trace_depth"});

/// With these variables, GoogleTest may leave out some cases of a batch.
constexpr auto selecting_variables = std::to_array<const char*>(
    {"GTEST_BREAK_ON_FAILURE", "GTEST_FAIL_FAST", "GTEST_FLAGFILE", "GTEST_THROW_ON_FAILURE",
     "GTEST_TOTAL_SHARDS", "TESTBRIDGE_TEST_RUNNER_FAIL_FAST"});

/// Returns whether a test's own properties change a variable of its environment.
bool sets_variable(const SurveyedTest& test, const std::string& variable) {
  return std::ranges::any_of(test.properties, [&](const Property& property) {
    return property.name.starts_with("ENVIRONMENT") &&
           (";" + property.value).find(";" + variable + "=") != std::string::npos;
  });
}

Obstacle obstacle_in_properties(const SurveyedTest& test) {
  for (const auto& [name, value] : test.properties) {
    if (name == "SKIP_REGULAR_EXPRESSION" && value == gtest_skip_pattern) continue;
    if (std::ranges::count(batch_properties, name) == 0) return "the property " + name;
  }
  if (test.is_depended_on) return "the property DEPENDS";
  if (test.shares_name) return "another test of the same name";
  return std::nullopt;
}

Obstacle obstacle_in_command(const SurveyedTest& test) {
  constexpr std::string_view prefix = "--gtest_";
  std::size_t filters = 0;
  for (const std::string& word : test.command) {
    if (!word.starts_with(prefix)) continue;
    const std::string flag = word.substr(0, word.find('='));
    const bool is_second_filter = word.starts_with(gtest_filter_flag) && ++filters > 1;
    if (is_second_filter || std::ranges::count(batch_flags, flag.substr(prefix.size())) == 0) {
      return "the argument " + flag;
    }
  }
  if (case_run_by(test).value_or("").find_first_of(":*?-") != std::string::npos) {
    return "a name that GoogleTest's filter reads as a pattern";
  }
  return std::nullopt;
}

/// In a batch it is the supervisor that keeps each case's timeout, unless HANG_SECONDS replaces it.
Obstacle obstacle_in_timeout(const SurveyedTest& test, const Program& program,
                             const RunFacts& facts) {
  const std::string timeout = timeout_of(test, facts);
  if (timeout.empty()) return std::nullopt;
  const auto seconds = os::to_double(timeout);
  if (!seconds || !(*seconds >= 0 && *seconds < 1e9)) return "the timeout " + timeout;
  const settings::Settings& settings = program.settings;
  const bool is_replaced = !settings.hang_from_ctest ||
                           (settings.hang && settings.hang->count() > *seconds) ||
                           sets_variable(test, "GPUHARNESS_HANG_SECONDS");
  if (*seconds > 0 && is_replaced) return "a timeout that GPUHARNESS_HANG_SECONDS would replace";
  return std::nullopt;
}

}  // namespace

os::Strings properties_understood_by_hooks() {
  os::Strings names(batch_properties.begin(), batch_properties.end());
  names.insert(names.end(), further_hook_properties.begin(), further_hook_properties.end());
  return names;
}

std::optional<std::string> case_run_by(const SurveyedTest& test) {
  for (const auto& word : test.command) {
    if (!word.starts_with(gtest_filter_flag) || word == gtest_filter_flag) continue;
    std::string name = word.substr(gtest_filter_flag.size());
    const bool is_disabled = name.starts_with("DISABLED_") ||
                             name.find(".DISABLED_") != std::string::npos ||
                             name.find("/DISABLED_") != std::string::npos;
    if (is_disabled) return std::nullopt;
    return name;
  }
  return std::nullopt;
}

std::string timeout_of(const SurveyedTest& test, const RunFacts& facts) {
  std::string seconds = facts.default_timeout;
  for (const auto& [name, value] : test.properties) {
    // CTest reads an empty value as 0.
    if (name == "TIMEOUT") seconds = value.empty() ? "0" : value;
  }
  return seconds;
}

Obstacle obstacle_to_batching(const SurveyedTest& test, const RunFacts& facts) {
  // A launcher sees only the whole process, and under mpirun the cases after a crash cannot resume.
  const auto program = std::ranges::find(facts.programs, test.program, &Program::path);
  if (program == facts.programs.end()) return "the launcher " + test.command.front();
  if (auto obstacle = obstacle_in_properties(test)) return obstacle;
  if (auto obstacle = obstacle_in_command(test)) return obstacle;
  for (const std::string variable : selecting_variables) {
    if (facts.environment.contains(variable) || sets_variable(test, variable)) {
      return "the variable " + variable;
    }
  }
  return obstacle_in_timeout(test, *program, facts);
}

}  // namespace gpuharness::ctest
