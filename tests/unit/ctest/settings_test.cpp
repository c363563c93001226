#include "common/settings/settings.hpp"

#include <gtest/gtest.h>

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
  const Settings both = parse({{"GPUHARNESS_SHAKE", " Memory, streams"}});
  EXPECT_TRUE(both.shake_memory && both.shake_streams);
  EXPECT_FALSE(parse({{"GPUHARNESS_SHAKE", "memory"}}).shake_streams);
  EXPECT_EQ(refusal("SHAKE", "stream"),
            "GPUHARNESS_SHAKE is stream, but must be off, or a list of: streams, memory");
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
