#pragma once

#include <optional>
#include <string>

#include "tool/ctest/run_facts.hpp"

/// Says which cases a batch runs exactly as CTest would run them apart. It works from allow-lists,
/// which docs/scale.md repeats, so that anything new keeps a case out of batches.
namespace gpuharness::ctest {

/// The SKIP_REGULAR_EXPRESSION that gtest_discover_tests gives to every case.
constexpr const char* gtest_skip_pattern = R"(\[  SKIPPED \])";

constexpr std::string_view gtest_filter_flag = "--gtest_filter=";

/// Returns the properties to which it is the same whether CTest or the supervisor ends a hang.
os::Strings properties_understood_by_hooks();

/// Returns GoogleTest's name for the case that a test runs. Returns nothing for a disabled case,
/// which CTest must list as not run, and for the placeholder of a program that has not been built.
std::optional<std::string> case_run_by(const SurveyedTest& test);

/// Returns the seconds that CTest gives the test as text, which is empty or 0 if there is no limit.
std::string timeout_of(const SurveyedTest& test, const RunFacts& facts);

/// Returns what keeps a case out of batches, as words to follow "because of", or else nothing.
std::optional<std::string> obstacle_to_batching(const SurveyedTest& test, const RunFacts& facts);

}  // namespace gpuharness::ctest
