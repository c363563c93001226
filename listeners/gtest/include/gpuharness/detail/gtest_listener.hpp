// The listener for GoogleTest, which serves attached and prebuilt programs alike. It is included
// inside a namespace in which `testing` is GoogleTest itself, or the library's view of a prebuilt
// one. That namespace also has the few functions and exposed members that gtest_adapter.hpp
// defines.
#include <gpuharness/detail/gtest_selection.hpp>

/// Passes GoogleTest's events on to the library, and applies the verdicts that come back.
class GtestListener : public testing::EmptyTestEventListener {
  void OnTestIterationStart(const testing::UnitTest& program, int iteration) override {
    const gpuharness_iteration round{iteration, repeat_flag(), program.random_seed(),
                                     stops_at_failure(iteration) ? 1 : 0};
    gpuharness_begin_iteration(&round);
    selection_.apply(program);
  }

  void OnTestSuiteStart(const testing::TestSuite& suite) override {
    gpuharness_begin_suite(suite.name());
  }

  void OnTestStart(const testing::TestInfo& test) override {
    gpuharness_begin_case(full_name(test).c_str(), test.file(), test.line());
  }

  // GoogleTest holds its lock during this event, so calling most of its functions would deadlock.
  void OnTestPartResult(const testing::TestPartResult& part) override {
    if (!part.failed()) return;
    const auto note =
        part.fatally_failed() ? gpuharness_note_fatal_failure : gpuharness_note_failure;
    note(part.file_name(), part.line_number(), part.message());
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    // GoogleTest skips the cases of a suite whose set-up failed, and CTest would then report the
    // test as skipped whatever its exit code.
    if (result.Skipped() && gpuharness_is_supervised() != 0 && set_up_failed()) {
      add_failure(test, "The case could not run, because its set-up failed.");
    }
    const gpuharness_verdict verdict = end_case(result);
    for (const char* const* entry = verdict.properties; *entry != nullptr; entry += 2) {
      testing::Test::RecordProperty(entry[0], entry[1]);
    }
    if (verdict.failure_message != nullptr) add_failure(test, verdict.failure_message);
  }

  void OnTestSuiteEnd(const testing::TestSuite& /*suite*/) override { gpuharness_end_suite(); }
  void OnTestIterationEnd(const testing::UnitTest& program, int /*iteration*/) override {
    selection_.fill_in_earlier_results(program);
  }

  static bool set_up_failed() {
    const testing::UnitTest& program = *testing::UnitTest::GetInstance();
    const testing::TestSuite* suite = program.current_test_suite();
    return program.ad_hoc_test_result().HasFatalFailure() ||
           (suite != nullptr && suite->ad_hoc_test_result().Failed());
  }

  static gpuharness_verdict end_case(const testing::TestResult& result) {
    std::vector<gpuharness_result_part> parts;
    std::vector<const char*> properties;
    for (const testing::TestPartResult& part : member<Parts>(result)) {
      if (!part.passed())
        parts.push_back({part.type(), part.file_name(), part.line_number(), part.message()});
    }
    for (const testing::TestProperty& property : member<Properties>(result)) {
      properties.insert(properties.end(), {property.key(), property.value()});
    }
    properties.push_back(nullptr);
    const gpuharness_case_result reported{parts.data(), static_cast<int>(parts.size()),
                                          properties.data(), result.start_timestamp(),
                                          result.elapsed_time()};
    if (result.Failed()) return gpuharness_end_case(GPUHARNESS_FAILED, &reported);
    return gpuharness_end_case(result.Skipped() ? GPUHARNESS_SKIPPED : GPUHARNESS_PASSED,
                               &reported);
  }

  Selection selection_;
};

/// Adds the real listener as late as possible. GoogleTest sends end events to the last listener
/// first, and a verdict must be added before any printer sees the case end. main() and
/// --gtest_brief add their printers after static initialisation.
class GtestBootstrap : public testing::EmptyTestEventListener {
  void OnTestProgramStart(const testing::UnitTest& /*program*/) override {
    set_repeat_flag(gpuharness_begin_program(repeat_flag()));
    if (!appended_) testing::UnitTest::GetInstance()->listeners().Append(new GtestListener);
    appended_ = true;
  }

  bool appended_ = false;
};
