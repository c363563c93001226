#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

/// The view of a prebuilt Catch2. These classes have had one layout from 3.3 to 3.16, with
/// libstdc++. Those that have changed are used only through Catch2's own functions, which are found
/// by their symbols. The names are Catch2's own.
namespace gpuharness::listeners::prebuilt::catch2::Catch {

struct StringRef {
  explicit operator std::string() const { return {start, size}; }
  const char* start = "";
  std::size_t size = 0;
};

struct SourceLineInfo {
  SourceLineInfo(const char* file, std::size_t line) : file(file), line(line) {}
  const char* file;
  std::size_t line;
};

struct ResultWas {
  enum OfType { Ok = 0, ExplicitSkip = 4, ExplicitFailure = 0x12 };
};

struct Version {
  unsigned major;
  unsigned minor;
};

struct AssertionResult;
struct IConfig;
struct TestCaseHandle;
struct TestCaseInfo;
struct TestSpec;
struct IMutableRegistryHub;

/// The addresses of Catch2's functions. A member function takes its object first.
struct Functions {
  const Version& (*library_version)();
  IMutableRegistryHub& (*registry)();
  const std::vector<TestCaseHandle>& (*sorted_cases)(const IConfig&);
  std::vector<TestCaseHandle> (*filter_cases)(const std::vector<TestCaseHandle>&, const TestSpec&,
                                              const IConfig&);
  const TestSpec& (*test_spec)(const IConfig*);
  std::uint32_t (*seed)(const IConfig*);
  unsigned (*shard_count)(const IConfig*);
  bool (*ok_to_fail)(const TestCaseInfo*);
  std::string (*tags)(const TestCaseInfo*);
  bool (*is_ok)(const AssertionResult*);
  bool (*has_expression)(const AssertionResult*);
  ResultWas::OfType (*result_type)(const AssertionResult*);
  SourceLineInfo (*source_info)(const AssertionResult*);
  StringRef (*message)(const AssertionResult*);
  std::string (*expression)(const AssertionResult*);
  std::string (*expansion)(const AssertionResult*);
};
inline Functions functions{};

struct IConfig {
  const TestSpec& testSpec() const { return functions.test_spec(this); }
  std::uint32_t rngSeed() const { return functions.seed(this); }
  unsigned shardCount() const { return functions.shard_count(this); }
};

struct AssertionResult {
  bool isOk() const { return functions.is_ok(this); }
  bool hasExpression() const { return functions.has_expression(this); }
  ResultWas::OfType getResultType() const { return functions.result_type(this); }
  SourceLineInfo getSourceInfo() const { return functions.source_info(this); }
  StringRef getMessage() const { return functions.message(this); }
  std::string getExpressionInMacro() const { return functions.expression(this); }
  std::string getExpandedExpression() const { return functions.expansion(this); }
};

struct TestCaseInfo {
  bool okToFail() const { return functions.ok_to_fail(this); }
  std::string tagsAsString() const { return functions.tags(this); }

  std::string name;
  StringRef className;
  std::string backing_tags;
  std::vector<StringRef> tags;
  SourceLineInfo lineInfo;
};

/// Catch2 3.7 put two functions before invoke(), which had been the first in the vtable.
class ITestInvoker {
 public:
  virtual void prepare_or_invoke() {
    if (functions.library_version().minor < 7) invoke();
  }
  virtual void tearDownTestCase() {}
  virtual void invoke() const = 0;
  virtual ~ITestInvoker() = default;
};

struct TestCaseHandle {
  TestCaseHandle(TestCaseInfo* info, ITestInvoker* invoker) : info(info), invoker(invoker) {}
  const TestCaseInfo& getTestCaseInfo() const { return *info; }

  TestCaseInfo* info;
  ITestInvoker* invoker;
};

inline const auto& getAllTestCasesSorted(const IConfig& config) {
  return functions.sorted_cases(config);
}

inline auto filterTests(const std::vector<TestCaseHandle>& tests, const TestSpec& spec,
                        const IConfig& config) {
  return functions.filter_cases(tests, spec, config);
}

struct Counts {
  std::uint64_t passed;
  std::uint64_t failed;
  std::uint64_t failedButOk;
  std::uint64_t skipped;
};

struct Totals {
  Counts assertions;
  Counts testCases;
};

struct SectionInfo {
  SectionInfo(SourceLineInfo place, std::string name) : name(std::move(name)), lineInfo(place) {}
  std::string name;
  SourceLineInfo lineInfo;
};

struct SectionStats {
  SectionStats(SectionInfo section, Counts assertions, double seconds, bool lacks_assertions)
      : section(std::move(section)),
        assertions(assertions),
        seconds(seconds),
        lacks_assertions(lacks_assertions) {}
  SectionInfo section;
  Counts assertions;
  double seconds;
  bool lacks_assertions;
};

// Only the first members of these four are given.

struct AssertionStats {
  AssertionResult assertionResult;
};
struct TestCaseStats {
  const TestCaseInfo* testInfo;
  Totals totals;
};
struct TestRunInfo {
  StringRef name;
};
struct TestRunStats {
  TestRunInfo runInfo;
  Totals totals;
};

/// The functions are in the order of Catch2's vtable.
class EventListenerBase {
 public:
  explicit EventListenerBase(const IConfig* config) : m_config(config) {}
  virtual ~EventListenerBase() = default;
  virtual void noMatchingTestCases() {}
  virtual void reportInvalidTestSpec() {}
  virtual void testRunStarting(const TestRunInfo& /*run*/) {}
  virtual void testCaseStarting(const TestCaseInfo& /*test*/) {}
  virtual void testCasePartialStarting(const TestCaseInfo& /*test*/, std::uint64_t /*part*/) {}
  virtual void sectionStarting(const SectionInfo& /*section*/) {}
  virtual void benchmarkPreparing() {}
  virtual void benchmarkStarting() {}
  virtual void benchmarkEnded() {}
  virtual void benchmarkFailed() {}
  virtual void assertionStarting() {}
  virtual void assertionEnded(const AssertionStats& /*stats*/) {}
  virtual void sectionEnded(const SectionStats& /*stats*/) {}
  virtual void testCasePartialEnded(const TestCaseStats& /*stats*/, std::uint64_t /*part*/) {}
  virtual void testCaseEnded(const TestCaseStats& /*stats*/) {}
  virtual void testRunEnded(const TestRunStats& /*stats*/) {}
  virtual void skipTest() {}
  virtual void fatalErrorEncountered(StringRef /*error*/) {}
  virtual void listReporters() {}
  virtual void listListeners() {}
  virtual void listTests() {}
  virtual void listTags() {}

  /// The places of two of these in the vtable, where the destructor takes the first two.
  static constexpr int run_starting_slot = 4;
  static constexpr int fatal_error_slot = 19;

 protected:
  std::array<bool, 8> preferences_{};  ///< The listener asks for nothing special.
  const IConfig* m_config;
};

class EventListenerFactory {
 public:
  virtual ~EventListenerFactory() = default;
  virtual std::unique_ptr<EventListenerBase> create(const IConfig* config) const = 0;
  virtual StringRef getName() const { return {}; }
  virtual std::string getDescription() const { return {}; }
};

struct IMutableRegistryHub {
  virtual ~IMutableRegistryHub() = default;
  virtual void registerReporter() {}
  virtual void registerListener(std::unique_ptr<EventListenerFactory> /*factory*/) {}
};

}  // namespace gpuharness::listeners::prebuilt::catch2::Catch
