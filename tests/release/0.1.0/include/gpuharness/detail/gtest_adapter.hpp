// gpuharness_attach compiles this once into the user's target, against the user's GoogleTest and at
// the user's language level, which may be C++14. The source defines GPUHARNESS_DEFAULTS first.
#pragma once

#include <gtest/gtest.h>

#include <gpuharness/detail/gtest_selection.hpp>
#include <gpuharness/detail/runtime.hpp>

namespace gpuharness {
namespace detail {

class GtestListener : public testing::EmptyTestEventListener {
  void OnTestIterationStart(const testing::UnitTest& program, int iteration) override {
    begin_iteration({iteration, GTEST_FLAG_GET(repeat), program.random_seed(),
                     GTEST_FLAG_GET(fail_fast) || GTEST_FLAG_GET(break_on_failure) ||
                         GTEST_FLAG_GET(throw_on_failure)});
    selection_.apply(program);
  }

  void OnTestSuiteStart(const testing::TestSuite& suite) override { begin_suite(suite.name()); }

  void OnTestStart(const testing::TestInfo& test) override {
    begin_case({full_name(test).c_str(), test.file(), test.line()});
  }

  // GoogleTest holds its lock here: most of its functions would deadlock.
  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (part.failed()) note_failure(part.file_name(), part.line_number(), part.message());
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    // CTest takes any skip for the verdict, whatever the exit code.
    if (result.Skipped() && is_supervised() && set_up_failed()) {
      ADD_FAILURE_AT(test.file(), test.line())
          << "The case could not run, because its set-up failed.";
    }
    const Verdict verdict = finish(result);
    for (const char* const* entry = verdict.properties; *entry != nullptr; entry += 2) {
      testing::Test::RecordProperty(entry[0], entry[1]);
    }
    if (verdict.objection != nullptr) ADD_FAILURE_AT(test.file(), test.line()) << verdict.objection;
  }

  void OnTestSuiteEnd(const testing::TestSuite& /*suite*/) override { end_suite(); }
  void OnTestIterationEnd(const testing::UnitTest& program, int /*iteration*/) override {
    selection_.recall_results(program);
  }

  static bool set_up_failed() {
    const testing::UnitTest& program = *testing::UnitTest::GetInstance();
    const testing::TestSuite* suite = program.current_test_suite();
    return program.ad_hoc_test_result().HasFatalFailure() ||
           (suite != nullptr && suite->ad_hoc_test_result().Failed());
  }

  static Verdict finish(const testing::TestResult& result) {
    std::vector<Part> parts;
    std::vector<const char*> properties;
    for (const testing::TestPartResult& part : member<Parts>(result)) {
      if (!part.passed())
        parts.push_back({part.type(), part.file_name(), part.line_number(), part.message()});
    }
    for (const testing::TestProperty& property : member<Properties>(result)) {
      properties.insert(properties.end(), {property.key(), property.value()});
    }
    properties.push_back(nullptr);
    const Status unfailed = result.Skipped() ? Status::skipped : Status::passed;
    return end_case(result.Failed() ? Status::failed : unfailed,
                    {parts.data(), static_cast<int>(parts.size()), properties.data(),
                     result.start_timestamp(), result.elapsed_time()});
  }
  Selection selection_;
};

/// End events go to the last listener first, and ours must come before every printer's, including
/// those that main() or --gtest_brief add after static initialisation.
class GtestBootstrap : public testing::EmptyTestEventListener {
  void OnTestProgramStart(const testing::UnitTest& /*program*/) override {
    GTEST_FLAG_SET(repeat, begin_program(GTEST_FLAG_GET(repeat)));
    if (!appended_) testing::UnitTest::GetInstance()->listeners().Append(new GtestListener);
    appended_ = true;
  }

  bool appended_ = false;
};

/// Ahead of the program's own static initialisers, so that they run once and are traced.
__attribute__((constructor(101))) static void start_for_gtest() {
  static const char* const defaults[] = {GPUHARNESS_DEFAULTS nullptr};
  start(Framework::gtest, defaults);
}

__attribute__((constructor)) static void listen_to_gtest() {
  testing::UnitTest::GetInstance()->listeners().Append(new GtestBootstrap);
}

}  // namespace detail
}  // namespace gpuharness
