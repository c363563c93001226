#include "tool/ctest/batches.hpp"

#include <gmock/gmock.h>

#include "tool/ctest/batch_plan.hpp"

namespace gpuharness::ctest {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Makes a test "x.NAME" for the case "S.NAME" of each name. -E matches a name that begins with
/// "!", and -R one that begins with "+".
RunFacts discovered(const os::Strings& names, std::size_t size = 9) {
  RunFacts facts{.programs = {{.path = "/program", .has_batches = true}}};
  Survey& tests = facts.survey.emplace();
  for (const auto& marked : names) {
    const std::string name = marked.substr(marked.find_first_not_of("!+"));
    tests.push_back({.name = "x." + name,
                     .command = {"/program", "--gtest_filter=S." + name, "extra"},
                     .program = "/program",
                     .properties = {{"SKIP_REGULAR_EXPRESSION", R"(\[  SKIPPED \])"}},
                     .batch_size = size,
                     .matches_include = marked.starts_with('+'),
                     .matches_exclude = marked.starts_with('!')});
  }
  return facts;
}

SurveyedTest& test_at(RunFacts& facts, std::size_t index) { return facts.survey.value().at(index); }

os::Strings batch_names(const RunFacts& facts) {
  os::Strings names;
  for (const Batch& batch : plan_batches(facts).batches) names.push_back(batch.name.usual);
  return names;
}

Batch one_batch(const os::Strings& names, const CommandLine& command_line = {}) {
  RunFacts facts = discovered(names);
  facts.command_line = command_line;
  return plan_batches(facts).batches.at(0);
}

/// Returns the name that the batch takes if ctest selects its usual name, and then if it does not.
os::Strings both_names(const Batch& batch) {
  return {batch.name.if_usual_is_selected, batch.name.if_usual_is_not_selected};
}

TEST(Batches, AreFilledInOrder) {
  EXPECT_THAT(batch_names(discovered({}, 2)), IsEmpty());
  EXPECT_THAT(batch_names(discovered({"a", "b"}, 2)), ElementsAre("x.a..x.b"));
  EXPECT_THAT(batch_names(discovered({"a", "b", "c"}, 2)), ElementsAre("x.a..x.b", "x.c"));
  EXPECT_THAT(one_batch({"a", "b"}).command,
              ElementsAre("/program", "--gtest_filter=S.a:S.b", "extra"));
}

TEST(Batches, HoldOnlyCasesWithTheSameProperties) {
  RunFacts facts = discovered({"a", "b", "c", "d"});
  test_at(facts, 0).properties.push_back({"DEF_SOURCE_LINE", "a.cu:1"});
  test_at(facts, 1).properties.push_back({"LABELS", "slow"});
  test_at(facts, 3).properties.push_back({"LABELS", "slow"});
  EXPECT_THAT(batch_names(facts), ElementsAre("x.a..x.c", "x.b..x.d"));
  EXPECT_THAT(plan_batches(facts).notices, IsEmpty());
}

TEST(Batches, LeaveOutDisabledCasesAndTestsThatRunNoCaseInSilence) {
  RunFacts facts =
      discovered({"a", "DISABLED_b", "c/DISABLED_d", "suite", "none", "NOT_DISABLED_e"});
  test_at(facts, 3).command = {"/program", "--gtest_filter=DISABLED_S.f"};
  test_at(facts, 4).command = {"NOT_BUILT"};
  EXPECT_THAT(plan_batches(facts).batches.at(0).tests, ElementsAre("x.a", "x.NOT_DISABLED_e"));
  EXPECT_THAT(plan_batches(facts).notices, IsEmpty());
}

TEST(Batches, LeaveOutWhatIsNotUnderstoodAndSayWhy) {
  const auto notice_after = [](const auto& change) {
    RunFacts facts = discovered({"a", "b", "c"});
    change(test_at(facts, 1));
    EXPECT_THAT(batch_names(facts), ElementsAre("x.a..x.c"));
    return os::join(plan_batches(facts).notices, "\n");
  };
  for (const char* name : {"WILL_FAIL", "FIXTURES_SETUP", "SKIP_REGULAR_EXPRESSION", "NEW"}) {
    EXPECT_EQ(notice_after([&](SurveyedTest& test) {
                test.properties.push_back({name, "1"});
              }),
              std::string("x.b runs outside batches because of the property ") + name + ".");
  }
  for (const char* flag : {"--gtest_fail_fast", "--gtest_filter=*", "--gtest_new"}) {
    EXPECT_THAT(notice_after([&](SurveyedTest& test) { test.command.emplace_back(flag); }),
                HasSubstr("the argument --gtest_"));
  }
  EXPECT_THAT(notice_after([](SurveyedTest& test) { test.is_depended_on = true; }),
              HasSubstr("DEPENDS"));
  EXPECT_THAT(notice_after([](SurveyedTest& test) { test.shares_name = true; }),
              HasSubstr("the same name"));
  EXPECT_THAT(notice_after([](SurveyedTest& test) { test.program = "/mpirun"; }),
              HasSubstr("the launcher"));
  EXPECT_THAT(notice_after([](SurveyedTest& test) { test.command[1] += "-x"; }),
              HasSubstr("pattern"));
  EXPECT_THAT(notice_after([](SurveyedTest& test) {
                test.properties.push_back({"ENVIRONMENT", "A=1;GTEST_FAIL_FAST=1"});
              }),
              HasSubstr("the variable GTEST_FAIL_FAST"));
}

TEST(Batches, EndWhenTheFilterIsFull) {
  // "S." and the colon add three bytes to each name.
  EXPECT_EQ(batch_names(discovered({std::string(99'997, 'a'), "b"})).size(), 1U);
  EXPECT_EQ(batch_names(discovered({std::string(99'998, 'a'), "b"})).size(), 2U);
}

TEST(Batches, AreNarrowedButKeepTheirNumbers) {
  EXPECT_THAT(batch_names(discovered({"!a", "!b", "!c", "!d", "e", "f", "g"}, 3)),
              ElementsAre("x.a..x.c", "x.e..x.f", "x.g"));
  const Batch batch = one_batch({"!a", "b", "!c", "d"});
  EXPECT_EQ(batch.command[1], "--gtest_filter=S.b:S.d");
  EXPECT_THAT(batch.tests, ElementsAre("x.a", "x.b", "x.c", "x.d"));
}

TEST(BatchName, FallsBackOnASelectedCaseSoThatItRuns) {
  EXPECT_THAT(both_names(one_batch({"+a", "+b"}, {.include = "^x..$"})),
              ElementsAre("x.a..x.b", "x.a"));
  EXPECT_THAT(both_names(one_batch({"!a", "b", "c"})), ElementsAre("x.b..x.c", "x.b"));
  EXPECT_THAT(both_names(one_batch({"a", "b"}, {.exclude = "a.*b"})),
              ElementsAre("x.a..x.b", "x.a"));
}

TEST(BatchName, CanBeExcludedItself) {
  EXPECT_THAT(both_names(one_batch({"a", "b"}, {.exclude = "x.a..x.b"})),
              ElementsAre("x.a..x.b", "x.a..x.b"));
}

TEST(BatchName, FallsBackOnAnExcludedCaseSoThatItDoesNotRun) {
  EXPECT_THAT(both_names(one_batch({"!a", "!b"})), ElementsAre("x.a", "x.a..x.b"));
  EXPECT_THAT(both_names(one_batch({"a", "b"}, {.include = "a.*b"})),
              ElementsAre("x.a", "x.a..x.b"));
}

TEST(BatchName, CanBeIncludedItselfAndThenRunsEveryCase) {
  const Batch batch = one_batch({"a", "b"}, {.include = R"(^x\.a\.\.x\.b$)"});
  EXPECT_EQ(batch.name.if_usual_is_selected, "x.a..x.b");
  EXPECT_EQ(batch.command[1], "--gtest_filter=S.a:S.b");
}

TEST(BatchProperties, TheDefaultTimeoutIsThatOfEachRunningCase) {
  RunFacts facts = discovered({"a", "!b", "c"});
  facts.default_timeout = "0.5";
  const auto properties = plan_batches(facts).batches.at(0).properties;
  EXPECT_THAT(properties,
              Contains(Property{"ENVIRONMENT", "GPUHARNESS_INTERNAL_CASE_TIMEOUT=0.5"}));
  EXPECT_THAT(properties, Contains(Property{"TIMEOUT", "33"}));
  facts.programs[0].settings.hang = os::Seconds(1);
  EXPECT_THAT(batch_names(facts), IsEmpty());
}

TEST(BatchProperties, OneCaseNeverDecidesForOthers) {
  const auto skips = Contains(testing::Field(&Property::name, "SKIP_REGULAR_EXPRESSION"));
  EXPECT_THAT(one_batch({"a", "b"}).properties, testing::Not(skips));
  EXPECT_THAT(one_batch({"a", "!b"}).properties, skips);
}

using Failures = std::vector<LastFailure>;

Failures renumbered(const RunFacts& facts) {
  return plan_batches(facts).renumbered_failures.value_or(Failures{});
}

TEST(Rerun, GivesTheFailuresTheNumbersThatTheyHaveNow) {
  RunFacts facts = discovered({"a", "b", "c", "d"}, 2);
  facts.last_failures = {{4, "x.d"}};
  EXPECT_EQ(renumbered(facts), (Failures{{2, "x.d", {"x.d"}}}));
  facts.command_line.option_without_batches = "--repeat";
  // The first has lost its list of tests, and the second is a batch with the name of one case.
  for (const auto& failure : Failures{{2, "x.c..x.d"}, {2, "x.c", {"x.c", "x.d"}}}) {
    facts.last_failures = {failure};
    EXPECT_TRUE(needs_survey(facts));
    EXPECT_EQ(renumbered(facts), (Failures{{3, "x.c", {"x.c"}}, {4, "x.d", {"x.d"}}}));
  }
}

TEST(Rerun, CountsNoEntryThatIsExcluded) {
  RunFacts facts = discovered({"!a", "!b", "c", "!d"}, 2);
  facts.last_failures = {{2, "x.c..x.d"}};
  EXPECT_EQ(renumbered(facts), (Failures{{0, "x.d", {"x.d"}}, {1, "x.c", {"x.c"}}}));
  EXPECT_THAT(batch_names(facts), ElementsAre("x.a", "x.c"));
}

/// Returns the records that survey.cmake writes for calls, each a command and its arguments.
std::string records_of(const std::vector<os::Strings>& calls) {
  std::string records;
  for (os::Strings call : calls) {
    call.insert(call.begin() + 1, std::to_string(call.size() - 1));
    records += os::join(call, "\x1f") + "\x1e";
  }
  return records;
}

TEST(Survey, DoesWhatCtestDoesWithTheCalls) {
  const Survey survey = parse_survey(records_of({
      {"note", "ignored", "gone"},
      {"set_tests_properties", "a", "PROPERTIES", "WILL_FAIL", "too early"},
      {"add_test", "other", "true"},
      {"set_tests_properties", "other", "PROPERTIES", "DEPENDS", "x;a"},
      {"note", "batch_size", "5"},
      {"add_test", "a", "program", ""},
      {"note", "excluded"},
      {"add_test", "gone", "program"},
      {"note", "batch_size", "0"},
      {"set_tests_properties", "other", "a", "PROPERTIES", "LABELS", "x;y", "UNPAIRED"},
  }));
  ASSERT_EQ(survey.size(), 2U);
  EXPECT_EQ(survey[0].batch_size, 0U);
  EXPECT_EQ(survey[1].batch_size, 5U);
  EXPECT_THAT(survey[1].command, ElementsAre("program", ""));
  EXPECT_THAT(survey[1].properties, ElementsAre(Property{"LABELS", "x;y"}));
  EXPECT_TRUE(survey[1].is_depended_on && survey[1].matches_exclude && !survey[1].shares_name);
}

TEST(Survey, RefusesASeparatorInAnArgument) {
  for (const char* argument : {"a\x1fz", "a\x1ez"}) {
    EXPECT_THROW(parse_survey(records_of({{"add_test", "a", argument}})), std::runtime_error);
  }
}

}  // namespace
}  // namespace gpuharness::ctest
