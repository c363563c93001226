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
    iteration_ = iteration;
    selection_.apply(program, iteration);
  }

  void OnTestSuiteStart(const testing::TestSuite& suite) override { begin_suite(suite.name()); }

  void OnTestStart(const testing::TestInfo& test) override {
    begin_case({full_name(test).c_str(), test.file(), test.line(), iteration_,
                testing::UnitTest::GetInstance()->random_seed()});
  }

  // GoogleTest holds its lock here: most of its functions would deadlock.
  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (part.failed()) note_failure(part.file_name(), part.line_number(), part.message());
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    const Verdict verdict = end_case(result.Failed()    ? Status::failed
                                     : result.Skipped() ? Status::skipped
                                                        : Status::passed);
    for (const char* const* entry = verdict.properties; *entry != nullptr; entry += 2) {
      testing::Test::RecordProperty(entry[0], entry[1]);
    }
    if (verdict.objection != nullptr) ADD_FAILURE_AT(test.file(), test.line()) << verdict.objection;
  }

  void OnTestSuiteEnd(const testing::TestSuite& /*suite*/) override { end_suite(); }
  void OnTestProgramEnd(const testing::UnitTest& /*program*/) override { end_program(); }

  int iteration_ = 0;
  Selection selection_;
};

/// End events go to the last listener first, and ours must come before every printer's, including
/// those that main() or --gtest_brief add after static initialisation.
class GtestBootstrap : public testing::EmptyTestEventListener {
  void OnTestProgramStart(const testing::UnitTest& /*program*/) override {
    begin_program();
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
