#include "common/settings/settings.hpp"

#include <gmock/gmock.h>

#include <set>

#include "common/settings/table.hpp"
#include "helpers.hpp"

namespace gpuharness::settings {
namespace {

std::string refusal(const std::string& name, const std::string& value) {
  try {
    parse({{"GPUHARNESS_" + name, value}});
  } catch (const SettingError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Settings, ReadsEveryWayToSayYesAndNo) {
  for (const auto* yes : {"on", "ON", "1", "true", "Yes", " on ", "TRUE\r", "y"}) {
    EXPECT_EQ(parse({{"GPUHARNESS_PROFILE", yes}}).profile, Profile::on) << yes;
    EXPECT_EQ(parse({{"GPUHARNESS_DEBUG", yes}}).debug, Debug::stop) << yes;
    EXPECT_TRUE(parse({{"GPUHARNESS_STRICT", yes}}).strict) << yes;
  }
  for (const auto* no : {"off", "OFF", "0", "False", " no"}) {
    EXPECT_FALSE(parse({{"GPUHARNESS_PROFILE", no}, {"GPUHARNESS_DEBUG", no}}).supervised()) << no;
  }
}

TEST(Settings, ListsTheValidValuesForATypo) {
  EXPECT_EQ(refusal("PROFILE", "failure"),
            "GPUHARNESS_PROFILE is failure, but must be one of: off, on, failures");
  EXPECT_EQ(refusal("DEBUG", "brake"),
            "GPUHARNESS_DEBUG is brake, but must be one of: off, break, wait");
}

TEST(Settings, TakesOnlySensibleNumbers) {
  EXPECT_EQ(parse({{"GPUHARNESS_WAIT_SECONDS", " 0.5 s"}}).wait.count(), 0.5);
  for (const auto* bad : {"0", "-1", "nan", "inf", "1e99", "1,5", "5ms", "ten"}) {
    EXPECT_NE(refusal("WAIT_SECONDS", bad), "accepted") << bad;
  }
  for (const auto* bad : {"99", "-5", "1e6", "99999999999999999999999"}) {
    EXPECT_NE(refusal("MAX_EVENTS", bad), "accepted") << bad;
  }
}

TEST(Settings, ReadsAListOfShakes) {
  const auto shakes = [](const char* text) {
    return shake_list(parse({{"GPUHARNESS_SHAKE", text}}).shakes);
  };
  EXPECT_EQ(shakes(" Memory, streams"), "memory,streams");
  EXPECT_EQ(shakes("on"), "memory,streams");
  EXPECT_EQ(shakes("ALL"), "bounds,memory,streams,warps");
  EXPECT_EQ(refusal("SHAKE", "stream"),
            "GPUHARNESS_SHAKE is stream, but must be off, all, or a list of: bounds, memory, "
            "streams, warps");
}

TEST(Settings, AnAlignmentIsAPowerOfTwo) {
  EXPECT_EQ(parse({{"GPUHARNESS_ALIGN", " 16"}}).alignment, 16U);
  for (const char* text : {"0", "24", "512", "-4", "four"})
    EXPECT_NE(refusal("ALIGN", text).find("a power of two from 1 to 256"), std::string::npos);
}

TEST(Settings, PoolsAreOffOnlyForChecksOfSingleBuffers) {
  EXPECT_TRUE(parse({{"GPUHARNESS_SHAKE", "bounds"}}).bypasses_pools());
  EXPECT_TRUE(parse({{"GPUHARNESS_SANITIZE", "on"}}).bypasses_pools());
  EXPECT_TRUE(parse({{"GPUHARNESS_POOLS", "off"}}).bypasses_pools());
  EXPECT_FALSE(parse({{"GPUHARNESS_SHAKE", "memory,streams"}}).bypasses_pools());
  EXPECT_FALSE(parse({{"GPUHARNESS_SANITIZE", "racecheck"}}).bypasses_pools());
  EXPECT_FALSE(parse({{"GPUHARNESS_SHAKE", "all"}, {"GPUHARNESS_POOLS", "on"}}).bypasses_pools());
}

TEST(Settings, ARuleCanNameASourceLine) {
  const Rules rules = parse({{"GPUHARNESS_RULES", "race=off@scan.cu:12,race=warn@lib/*:*"}}).rules;
  const auto action = [&](const char* place) { return rules.action("race", "p", "A.B", place); };
  EXPECT_EQ(action("/src/scan.cu:12"), Action::off);
  EXPECT_EQ(action("/src/scan.cu:120"), Action::fail);
  EXPECT_EQ(action("/src/rescan.cu:12"), Action::fail);
  EXPECT_EQ(action("/src/lib/sort.cu:7"), Action::warn);
}

TEST(Settings, ReplaysTakesANumberOrYesOrNo) {
  for (const auto& [text, replays] : {std::pair("on", 10U), {"1", 1}, {"3", 3}, {"off", 0}}) {
    EXPECT_EQ(parse({{"GPUHARNESS_REPLAYS", text}}).replays, replays) << text;
  }
}

TEST(Settings, LimitsCanBeTurnedOff) {
  EXPECT_EQ(parse({{"GPUHARNESS_KEEP_MB", "7"}}).keep_mb, 7U);
  EXPECT_EQ(parse({{"GPUHARNESS_KEEP_MB", "off"}}).keep_mb, std::nullopt);
  const Settings no_deadline = parse({{"GPUHARNESS_HANG_SECONDS", "off"}});
  EXPECT_FALSE(no_deadline.hang_from_ctest || no_deadline.supervised());
  EXPECT_TRUE(parse({{"GPUHARNESS_HANG_SECONDS", "3"}}).supervised());
}

TEST(Settings, FullDetailLowersOnlyTheDefaultEventLimit) {
  os::Variables text{{"GPUHARNESS_DETAIL", "full"}};
  EXPECT_EQ(parse(text).max_events, 200'000U);
  text["GPUHARNESS_MAX_EVENTS"] = "300000";
  EXPECT_EQ(parse(text).max_events, 300'000U);
}

TEST(Settings, AScriptImpliesDebuggingUnlessDebugIsGiven) {
  os::Variables text{{"GPUHARNESS_DEBUG_SCRIPT", os::own_executable()}};
  EXPECT_EQ(parse(text).debug, Debug::stop);
  text["GPUHARNESS_DEBUG"] = "off";
  EXPECT_EQ(parse(text).debug, Debug::off);
}

TEST(Settings, ABadValueCanBeIgnoredWithoutLosingTheOthers) {
  const Settings settings = parse({{"GPUHARNESS_PROFILE", "typo"},
                                   {"GPUHARNESS_DEBUG_SCRIPT", "only/in/the/tests/folder"},
                                   {"GPUHARNESS_BATCH", "off"}},
                                  BadValues::ignore);
  EXPECT_EQ(settings.profile, Profile::off);
  EXPECT_EQ(settings.debug, Debug::stop);
  EXPECT_FALSE(settings.allow_batches);
}

TEST(Settings, TheEnvironmentOverridesADefaultUnlessItIsBlank) {
  const test::ScopedEnvironment environment(
      {{"GPUHARNESS_PROFILE", "off"}, {"GPUHARNESS_STRICT", " "}, {"OTHER", "1"}});
  EXPECT_EQ(gather({{"GPUHARNESS_PROFILE", "on"}, {"GPUHARNESS_STRICT", "on"}}),
            (os::Variables{{"GPUHARNESS_PROFILE", "off"}, {"GPUHARNESS_STRICT", "on"}}));
}

TEST(Settings, ABatchIsSupervised) {
  const test::ScopedEnvironment environment(os::Variables{{batch_variable, "1"}});
  EXPECT_TRUE(parse(gather()).supervised());
}

TEST(Settings, SuggestsANameForUpToTwoTypingErrors) {
  const test::ScopedEnvironment environment({{"GPUHARNESS_PROFILE", "on"},
                                             {"GPUHARNESS_PROFIEL", "on"},
                                             {"GPUHARNESS_PROFILEXYZ", "on"},
                                             {"gpuharness_seed", "1"}});
  EXPECT_THAT(
      misspelt_names(),
      testing::ElementsAre("GPUHARNESS_PROFIEL is not a setting; did you mean GPUHARNESS_PROFILE?",
                           "gpuharness_seed is not a setting; did you mean GPUHARNESS_SEED?"));
}

os::Strings lines_of_settings_page() {
  const os::Path source = os::Path(__FILE__).parent_path() / "../../..";
  return os::split(os::read_file(source / "docs/settings.md"), "\n");
}

/// Returns the words of `text` that are written as `code`.
std::multiset<std::string> code_words_in(const std::string& text) {
  const os::Strings pieces = os::split(" " + text, "`");
  std::multiset<std::string> words;
  for (std::size_t index = 1; index < pieces.size(); index += 2) words.insert(pieces[index]);
  return words;
}

TEST(SettingsPage, HasOneLineForEachRowOfTheTable) {
  std::multiset<std::string> documented;
  for (const auto& line : lines_of_settings_page()) {
    if (line.starts_with("| `")) documented.merge(code_words_in(os::split(line, "|")[0]));
  }
  std::multiset<std::string> defined;
  for (const Row& row : table()) defined.emplace(row.name);
  EXPECT_EQ(documented, defined);
}

TEST(SettingsPage, SaysWhatDefaultsDoesWithEachSetting) {
  const std::map<AsDefault, std::string> item_starts{
      {AsDefault::refused, "- Not allowed"},
      {AsDefault::build_path, "- Relative to the current build folder"},
      {AsDefault::source_path, "- Relative to the current source folder"}};
  for (const auto& [kind, start] : item_starts) {
    std::multiset<std::string> documented;
    for (const auto& line : lines_of_settings_page()) {
      if (line.starts_with(start)) documented = code_words_in(line);
    }
    std::multiset<std::string> defined;
    for (const Row& row : table()) {
      if (row.as_default == kind) defined.emplace(row.name);
    }
    EXPECT_EQ(documented, defined) << start;
  }
}

TEST(Rules, LastEntryThatAppliesDecides) {
  Rules rules;
  rules.add(
      "\xef\xbb\xbf# ours\r\n\r\nadvice = Warn\r\nleak=fail, leak=off @ A.[x]*  # "
      "known\rall=off@other:*",
      "file");
  EXPECT_EQ(rules.action("leak", "tests", "A.B"), Action::fail);
  EXPECT_EQ(rules.action("leak", "tests", "A.[x]1"), Action::off);
  EXPECT_EQ(rules.action("idle-gap", "tests", "A.B"), Action::warn);
  EXPECT_EQ(rules.action("idle-gap", "other", "A.B"), Action::off);
  EXPECT_EQ(Rules().action("idle-gap", "tests", "A.B"), Action::note);
}

TEST(Rules, NamesTheLineThatIsWrong) {
  EXPECT_NE(refusal("RULES", "leak=off\r\nleek=off").find("line 2: leek=off names no rule"),
            std::string::npos);
  EXPECT_NE(refusal("RULES", "leak=error").find("off, note, warn, fail"), std::string::npos);
  EXPECT_NE(refusal("RULES", std::string("l\0e\0", 4)).find("not UTF-8"), std::string::npos);
}

}  // namespace
}  // namespace gpuharness::settings
