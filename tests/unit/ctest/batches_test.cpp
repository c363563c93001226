#include "tool/ctest/batches.hpp"

#include <gmock/gmock.h>

#include "tool/ctest/batch_script.hpp"

namespace gpuharness::ctest {
namespace {

using testing::ElementsAre;

/// Makes a test "x.NAME" for the case "S.NAME" of each name. A name that begins with "!" is not
/// selected.
std::vector<DiscoveredTest> discovered(const os::Strings& names) {
  std::vector<DiscoveredTest> tests;
  for (const auto& marked : names) {
    const bool is_selected = !marked.starts_with('!');
    const std::string name = marked.substr(is_selected ? 0 : 1);
    tests.push_back({.name = "x." + name,
                     .command = {"program", "--gtest_filter=S." + name, "extra"},
                     .properties = {"LABELS", name},
                     .is_selected = is_selected});
  }
  return tests;
}

os::Strings entry_names(const std::vector<DiscoveredTest>& tests, std::size_t size) {
  os::Strings names;
  for (const Entry& entry : form_batches(tests, {.size = size})) {
    const auto* batch = std::get_if<Batch>(&entry);
    names.push_back(batch ? batch->name.usual : "alone " + std::get<DiscoveredTest>(entry).name);
  }
  return names;
}

Batch one_batch(const os::Strings& names, bool has_include = false) {
  return std::get<Batch>(form_batches(discovered(names), {names.size(), has_include}).at(0));
}

/// Returns the name that the batch takes if ctest selects its usual name, and then if it does not.
os::Strings both_names(const Batch& batch) {
  return {batch.name.if_usual_is_selected, batch.name.if_usual_is_not_selected};
}

TEST(Batches, AreFilledInOrder) {
  EXPECT_THAT(entry_names({}, 2), ElementsAre());
  EXPECT_THAT(entry_names(discovered({"a", "b"}), 2), ElementsAre("x.a..x.b"));
  EXPECT_THAT(entry_names(discovered({"a", "b", "c"}), 2), ElementsAre("x.a..x.b", "x.c"));
}

TEST(Batches, TakeTheCommandAndPropertiesOfTheirFirstCase) {
  const Batch batch = one_batch({"a", "b"});
  EXPECT_THAT(batch.command, ElementsAre("program", "--gtest_filter=S.a:S.b", "extra"));
  EXPECT_THAT(batch.properties, ElementsAre("LABELS", "a"));
}

TEST(Batches, LeaveOutDisabledCasesAndTestsThatRunNoCase) {
  auto tests = discovered({"a", "DISABLED_b", "c/DISABLED_d", "NOT_DISABLED_e"});
  tests.push_back({.name = "suite", .command = {"program", "--gtest_filter=DISABLED_S.f"}});
  tests.push_back({.name = "NOT_BUILT", .command = {"NOT_BUILT"}});
  EXPECT_THAT(entry_names(tests, 9),
              ElementsAre("alone x.DISABLED_b", "alone x.c/DISABLED_d", "alone suite",
                          "alone NOT_BUILT", "x.a..x.NOT_DISABLED_e"));
}

TEST(Batches, EndWhenTheFilterIsFull) {
  // "S." and the colon add three bytes to each name.
  EXPECT_EQ(entry_names(discovered({std::string(99'997, 'a'), "b"}), 9).size(), 1U);
  EXPECT_EQ(entry_names(discovered({std::string(99'998, 'a'), "b"}), 9).size(), 2U);
}

TEST(Batches, AreNarrowedButKeepTheirNumbers) {
  EXPECT_THAT(entry_names(discovered({"!a", "!b", "!c", "!d", "e", "f", "g"}), 3),
              ElementsAre("x.a..x.c", "x.e..x.f", "x.g"));
  const Batch batch = one_batch({"!a", "b", "!c", "d"});
  EXPECT_EQ(batch.command[1], "--gtest_filter=S.b:S.d");
  EXPECT_THAT(batch.tests, ElementsAre("x.a", "x.b", "x.c", "x.d"));
}

TEST(BatchName, FallsBackOnASelectedCaseSoThatItRuns) {
  EXPECT_THAT(both_names(one_batch({"a", "b"}, true)), ElementsAre("x.a..x.b", "x.a"));
  EXPECT_THAT(both_names(one_batch({"!a", "b", "c"})), ElementsAre("x.b..x.c", "x.b"));
}

TEST(BatchName, CanBeExcludedItself) {
  EXPECT_THAT(both_names(one_batch({"a", "b"})), ElementsAre("x.a..x.b", "x.a..x.b"));
}

TEST(BatchName, FallsBackOnAnExcludedCaseSoThatItDoesNotRun) {
  EXPECT_THAT(both_names(one_batch({"!a", "!b"})), ElementsAre("x.a", "x.a..x.b"));
}

TEST(BatchName, CanBeIncludedItselfAndThenRunsEveryCase) {
  const Batch batch = one_batch({"!a", "!b"}, true);
  EXPECT_THAT(both_names(batch), ElementsAre("x.a..x.b", "x.a..x.b"));
  EXPECT_EQ(batch.command[1], "--gtest_filter=S.a:S.b");
}

TEST(BatchProperties, TheTimeoutCoversEachRunningCaseAndOneMore) {
  EXPECT_EQ(one_batch({"a", "b", "c"}).rules.timeout_multiple, 4U);
  EXPECT_EQ(one_batch({"a", "!b", "!c"}).rules.timeout_multiple, 2U);
}

TEST(BatchProperties, OneCaseNeverDecidesForOthers) {
  EXPECT_THAT(one_batch({"a", "b"}).rules.refused,
              ElementsAre("WILL_FAIL", "DISABLED", "PASS_REGULAR_EXPRESSION"));
  EXPECT_THAT(one_batch({"a", "b"}).rules.dropped, ElementsAre("SKIP_REGULAR_EXPRESSION"));
  EXPECT_THAT(one_batch({"a", "!b"}).rules.dropped, ElementsAre());
}

TEST(BatchScript, ReplacesTheRecordedCalls) {
  const char* recorded = R"(add_test( "a" "program" "--gtest_filter=S.a")
set_tests_properties( "a" "PROPERTIES" "TIMEOUT" "3")
add_test( "b" "program" "--gtest_filter=S.b")
_gpuharness_not_selected()
add_test( "c" "program" "--gtest_filter=S.DISABLED_c")
set_tests_properties( "c" "PROPERTIES" "DISABLED" "TRUE")
set_tests_properties( "c" "PROPERTIES" "TIMEOUT" "3")
)";
  EXPECT_EQ(batch_script(recorded, {.size = 5}),
            R"(add_test( "c" "program" "--gtest_filter=S.DISABLED_c")
set_tests_properties( "c" "PROPERTIES" "DISABLED" "TRUE" "TIMEOUT" "3")
_gpuharness_name_batch( "a" "a" "a")
add_test("${batch}" "program" "--gtest_filter=S.a")
_gpuharness_declare_batch("${batch}" "2" "WILL_FAIL;DISABLED;PASS_REGULAR_EXPRESSION" "")
_gpuharness_set_batch_properties("${batch}" "TIMEOUT" "3")
_gpuharness_add_to_batch("${batch}" "a")
_gpuharness_add_to_batch("${batch}" "b")
)");
}

TEST(BatchScript, RefusesPropertiesOfAnyTestButTheNewest) {
  const char* recorded = R"(add_test( "a" "program")
set_tests_properties( "other" "PROPERTIES" "TIMEOUT" "3")
)";
  EXPECT_THROW(batch_script(recorded, {.size = 5}), std::runtime_error);
}

}  // namespace
}  // namespace gpuharness::ctest
