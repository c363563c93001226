#include "tool/supervisor/deadlines.hpp"

#include <gtest/gtest.h>

namespace gpuharness::supervisor {
namespace {

using os::Seconds;

class Deadline : public testing::Test {
 protected:
  void start(const CtestTimeouts& timeouts, const settings::Settings& settings = {}) {
    now_ = {};
    deadlines_.emplace(timeouts, [this] { return now_; }).configure(settings);
  }

  /// Sets the clock.
  Deadlines& at(double seconds) {
    now_ = Seconds(seconds);
    return deadlines_.value();
  }

  /// "hang", "out of time", or nothing.
  std::string expiry_at(double seconds) {
    const auto expiry = at(seconds).check();
    if (!expiry) return "";
    return expiry->is_hang ? "hang" : "out of time";
  }

  std::string cause_at(double seconds) {
    return at(seconds).check().value_or(Deadlines::Expiry{}).cause;
  }

  static settings::Settings with_hang_seconds(double seconds) {
    settings::Settings settings;
    settings.hang = Seconds(seconds);
    return settings;
  }

 private:
  Seconds now_{};
  std::optional<Deadlines> deadlines_;
};

TEST_F(Deadline, ThereIsNoneByDefault) {
  start({});
  EXPECT_FALSE(at(0).any());
  EXPECT_EQ(expiry_at(1e9), "");
  EXPECT_EQ(at(1e9).allowance(Seconds(120)), Seconds(120));
}

TEST_F(Deadline, HangSecondsCountFromEachScopesStart) {
  start({}, with_hang_seconds(2));
  EXPECT_TRUE(at(0).any());
  EXPECT_EQ(expiry_at(2), "");
  at(2).restart();
  EXPECT_EQ(expiry_at(4), "");
  EXPECT_EQ(cause_at(4.5), "it was still running after 2.5 s (GPUHARNESS_HANG_SECONDS)");
}

TEST_F(Deadline, APausedProcessDoesNotHang) {
  start({.of_test = Seconds(10)}, with_hang_seconds(2));
  at(1).suspend_until_restart();
  EXPECT_EQ(expiry_at(100), "");
  at(100).restart();
  EXPECT_EQ(expiry_at(103), "hang");
}

TEST_F(Deadline, ACaseInABatchKeepsItsTimeoutUnlessTheSettingGivesAnother) {
  start({.of_each_case = Seconds(3)});
  EXPECT_EQ(expiry_at(3), "");
  EXPECT_EQ(cause_at(3.5), "it was still running after 3.5 s (its TIMEOUT)");
  start({.of_each_case = Seconds(3)}, with_hang_seconds(5));
  EXPECT_EQ(expiry_at(5), "");
  EXPECT_EQ(expiry_at(5.1), "hang");
}

TEST_F(Deadline, CtestsTimeoutGivesOneHangAndThenEndsTheRun) {
  start({.of_test = Seconds(60)});
  at(50).restart();
  EXPECT_EQ(expiry_at(53.9), "");
  EXPECT_EQ(cause_at(54), "it was still running after 4 s, just before CTest's timeout of 60 s");
  EXPECT_EQ(expiry_at(57.9), "");
  EXPECT_EQ(expiry_at(58), "out of time");
  EXPECT_EQ(expiry_at(59.9), "");
}

TEST_F(Deadline, TheMarginIsATenthWithinBounds) {
  for (const auto& [timeout, margin] : {std::pair(3.0, 1.0), {10, 1.5}, {100, 10}, {1500, 20}}) {
    start({.of_test = Seconds(timeout)});
    EXPECT_EQ(expiry_at(timeout - margin - 0.01), "") << timeout;
    EXPECT_EQ(expiry_at(timeout - margin + 0.01), "hang") << timeout;
  }
}

TEST_F(Deadline, CtestsTimeoutsCanBeIgnored) {
  settings::Settings settings;
  settings.hang_from_ctest = false;
  start({Seconds(10), Seconds(3)}, settings);
  EXPECT_FALSE(at(0).any());
  EXPECT_EQ(expiry_at(100), "");
}

TEST_F(Deadline, WithADebuggerCtestsTimeoutIsForEachScope) {
  settings::Settings settings;
  settings.debug = settings::Debug::stop;
  start({.of_test = Seconds(10)}, settings);
  at(100).restart();
  EXPECT_EQ(at(100).allowance(Seconds(120)), Seconds(120));
  EXPECT_EQ(expiry_at(110), "");
  EXPECT_EQ(cause_at(110.5), "it was still running after 10.5 s (its TIMEOUT)");
}

TEST_F(Deadline, AReplayGetsAtMostHalfOfWhatIsLeft) {
  start({.of_test = Seconds(100)});
  EXPECT_EQ(at(20).allowance(Seconds(30)), Seconds(30));
  EXPECT_EQ(at(20).allowance(Seconds(120)), Seconds(40));
  EXPECT_EQ(at(101).allowance(Seconds(120)), Seconds(0));
}

}  // namespace
}  // namespace gpuharness::supervisor
