// The adapter for GoogleTest. gpuharness_attach compiles it into the user's target, so that it sees
// the user's own GoogleTest. It must therefore compile as C++14. The source file that includes it
// defines GPUHARNESS_DEFAULTS first.
#pragma once

#include <gpuharness/adapter.h>
#include <gtest/gtest.h>

#include <gpuharness/detail/expose.hpp>
#include <string>
#include <vector>

namespace gpuharness {
namespace detail {

GPUHARNESS_EXPOSE(CaseRuns, testing::TestInfo, should_run_, bool);
GPUHARNESS_EXPOSE(SuiteRuns, testing::TestSuite, should_run_, bool);
GPUHARNESS_EXPOSE(SuiteElapsed, testing::TestSuite, elapsed_time_, testing::TimeInMillis);
GPUHARNESS_EXPOSE(Parts, testing::TestResult, test_part_results_,
                  std::vector<testing::TestPartResult>);
GPUHARNESS_EXPOSE(Properties, testing::TestResult, test_properties_,
                  std::vector<testing::TestProperty>);
GPUHARNESS_EXPOSE(Started, testing::TestResult, start_timestamp_, testing::TimeInMillis);
GPUHARNESS_EXPOSE(Elapsed, testing::TestResult, elapsed_time_, testing::TimeInMillis);

inline int repeat_flag() { return GTEST_FLAG_GET(repeat); }
inline void set_repeat_flag(int count) { GTEST_FLAG_SET(repeat, count); }

inline bool stops_at_failure(int /*iteration*/) {
  return GTEST_FLAG_GET(fail_fast) || GTEST_FLAG_GET(break_on_failure) ||
         GTEST_FLAG_GET(throw_on_failure);
}

inline void add_failure(const testing::TestInfo& test, const char* message) {
  ADD_FAILURE_AT(test.file(), test.line()) << message;
}

#include <gpuharness/detail/gtest_listener.hpp>

/// This runs before the program's own static initialisers. They are then traced, and do not run a
/// second time when the program is started again under its supervisor.
__attribute__((constructor(101))) static void start_for_gtest() {
  static const char* const defaults[] = {GPUHARNESS_DEFAULTS nullptr};
  const gpuharness_adapter adapter{GPUHARNESS_ADAPTER_VERSION, "gtest", GPUHARNESS_UNIT_CASES,
                                   defaults};
  gpuharness_start(&adapter);
}

__attribute__((constructor)) static void listen_to_gtest() {
  testing::UnitTest::GetInstance()->listeners().Append(new GtestBootstrap);
}

}  // namespace detail
}  // namespace gpuharness
