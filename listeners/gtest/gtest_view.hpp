#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

/// The view of a prebuilt GoogleTest. These classes have had one layout from 1.12 to 1.18, with
/// libstdc++. The view calls none of GoogleTest's functions, because a program may be stripped, and
/// its linker may have dropped those that it does not use. The names are GoogleTest's own.
namespace gpuharness::listeners::prebuilt::gtest::testing {

/// Stands for members that the listener has no use for.
template <std::size_t Bytes>
using Unread = std::array<std::uint64_t, Bytes / 8>;

struct TestPartResult {
  enum Type { success, failure, fatal_failure, skip };

  TestPartResult(Type type, const char* file, int line, const char* message)
      : kind(type),
        file(file != nullptr ? file : ""),
        line(line),
        summary(message),
        text(message) {}

  Type type() const { return kind; }
  bool passed() const { return kind == success; }
  bool fatally_failed() const { return kind == fatal_failure; }
  bool failed() const { return kind == failure || fatally_failed(); }
  const char* file_name() const { return file.empty() ? nullptr : file.c_str(); }
  int line_number() const { return line; }
  const char* message() const { return text.c_str(); }

  Type kind;
  std::string file;
  int line;
  std::string summary;
  std::string text;
};

struct TestProperty {
  TestProperty(const char* key, const char* value) : name(key), text(value) {}
  const char* key() const { return name.c_str(); }
  const char* value() const { return text.c_str(); }

  std::string name;
  std::string text;
};

struct TestResult {
  bool Failed() const { return std::ranges::any_of(parts, &TestPartResult::failed); }
  bool HasFatalFailure() const {
    return std::ranges::any_of(parts, &TestPartResult::fatally_failed);
  }
  bool Skipped() const {
    return !Failed() && std::ranges::count(parts, TestPartResult::skip, &TestPartResult::kind) > 0;
  }
  std::int64_t start_timestamp() const { return started; }
  std::int64_t elapsed_time() const { return elapsed; }

  Unread<56> mutex;
  std::vector<TestPartResult> parts;
  std::vector<TestProperty> properties;
  int death_tests;
  std::int64_t started;
  std::int64_t elapsed;
};

struct TestInfo {
  const char* test_suite_name() const { return suite.c_str(); }
  const char* name() const { return own_name.c_str(); }
  const char* file() const { return source_file.c_str(); }
  int line() const { return source_line; }
  bool should_run() const { return runs; }
  const TestResult* result() const { return &outcome; }

  std::string suite;
  std::string own_name;
  Unread<16> parameters;
  std::string source_file;
  int source_line;
  Unread<8> fixture;
  bool runs;
  Unread<8> factory;
  TestResult outcome;
};

struct TestSuite {
  const char* name() const { return own_name.c_str(); }
  bool should_run() const { return runs; }
  int total_test_count() const { return static_cast<int>(tests.size()); }
  auto test_to_run_count() const { return std::ranges::count(tests, true, &TestInfo::runs); }
  const TestInfo* GetTestInfo(int index) const { return tests[order[index]]; }
  const TestResult& ad_hoc_test_result() const { return outside_tests; }

  Unread<8> vtable;
  std::string own_name;
  Unread<8> type_parameter;
  std::vector<TestInfo*> tests;
  std::vector<int> order;
  Unread<16> set_up_and_tear_down;
  bool runs;
  std::int64_t started;
  std::int64_t elapsed;
  TestResult outside_tests;
};

struct UnitTest;

/// The functions are in the order of GoogleTest's vtable.
class EmptyTestEventListener {
 public:
  virtual ~EmptyTestEventListener() = default;
  virtual void OnTestProgramStart(const UnitTest& /*program*/) {}
  virtual void OnTestIterationStart(const UnitTest& /*program*/, int /*iteration*/) {}
  virtual void OnEnvironmentsSetUpStart() {}
  virtual void OnEnvironmentsSetUpEnd() {}
  virtual void OnTestSuiteStart(const TestSuite& /*suite*/) {}
  virtual void OnTestCaseStart() {}
  virtual void OnTestStart(const TestInfo& /*test*/) {}
  virtual void OnTestDisabled() {}
  virtual void OnTestPartResult(const TestPartResult& /*part*/) {}
  virtual void OnTestEnd(const TestInfo& /*test*/) {}
  virtual void OnTestSuiteEnd(const TestSuite& /*suite*/) {}
  virtual void OnTestCaseEnd() {}
  virtual void OnEnvironmentsTearDownStart() {}
  virtual void OnEnvironmentsTearDownEnd() {}
  virtual void OnTestIterationEnd(const UnitTest& /*program*/, int /*iteration*/) {}
  virtual void OnTestProgramEnd() {}
};

/// The listener that passes each event on to all others.
struct TestEventRepeater : EmptyTestEventListener {
  void Append(EmptyTestEventListener* listener) { listeners.push_back(listener); }

  bool forwards;
  std::vector<EmptyTestEventListener*> listeners;
};

/// The end of GoogleTest's UnitTestImpl.
struct RunningState {
  TestSuite* suite;
  TestInfo* test;
  TestResult outside_suites;
  TestEventRepeater* repeater;
  Unread<24> default_listeners_and_stack_getter;
  bool has_parsed_flags;
  int seed;
};

/// Where three members of UnitTestImpl are. Release 1.15 added two hash tables between them.
struct ImplLayout {
  std::size_t suites;
  std::size_t order;
  std::size_t running_state;
};

struct UnitTest {
  /// Returns whether the layout is a known one. No other function may be called unless it is.
  bool recognise(const TestEventRepeater* repeater) const {
    instance = this;
    for (const ImplLayout known : {ImplLayout{184, 208, 360}, ImplLayout{184, 264, 472}}) {
      layout = known;
      if (state().repeater == repeater) return true;
    }
    return false;
  }

  static const UnitTest* GetInstance() { return instance; }
  TestEventRepeater& listeners() const { return *state().repeater; }
  int random_seed() const { return state().seed; }
  const TestSuite* current_test_suite() const { return state().suite; }
  const TestResult& ad_hoc_test_result() const { return state().outside_suites; }
  int total_test_suite_count() const { return static_cast<int>(order().size()); }
  const TestSuite* GetTestSuite(int index) const {
    return in_impl<std::vector<TestSuite*>>(layout.suites)[order()[index]];
  }

  RunningState& state() const { return in_impl<RunningState>(layout.running_state); }
  const std::vector<int>& order() const { return in_impl<std::vector<int>>(layout.order); }
  template <class Member>
  Member& in_impl(std::size_t offset) const {
    return *reinterpret_cast<Member*>(impl + offset);
  }

  static inline const UnitTest* instance = nullptr;
  static inline ImplLayout layout{};
  Unread<64> vtable_and_mutex;
  char* impl;
};

struct Test {
  static void RecordProperty(const char* key, const char* value) {
    UnitTest::GetInstance()->state().test->outcome.properties.emplace_back(key, value);
  }
};

}  // namespace gpuharness::listeners::prebuilt::gtest::testing
