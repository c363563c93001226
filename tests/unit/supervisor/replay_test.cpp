#include <gtest/gtest.h>

#include "common/protocol/non_finite_write.hpp"
#include "common/protocol/packing.hpp"
#include "tool/replay/first_bad_launch.hpp"
#include "tool/replay/hang_backtrace.hpp"
#include "tool/replay/pass.hpp"
#include "tool/replay/stop_plan.hpp"

namespace gpuharness::replay {
namespace {

Snapshots with_digests(const std::vector<std::uint64_t>& digests) {
  Snapshots snapshots;
  for (const auto digest : digests) snapshots.push_back({snapshots.size() + 1, digest});
  return snapshots;
}

constexpr journal::TextId nan_text = 1;

FirstBadLaunches compare(const Snapshots& failing, const std::vector<Snapshots>& passing = {},
                         const RejectedValue& rejected = {}) {
  journal::Names names;
  names.texts[nan_text] = protocol::pack(protocol::NonFiniteWrites{{.place = "out"}});
  return find_first_bad_launches(failing, names, passing, 2 << 20, rejected);
}

TEST(FirstBadLaunch, TheFirstNanIsNamed) {
  Snapshots failing = with_digests({5, 6, 7});
  failing[1].non_finite = failing[2].non_finite = nan_text;
  const FirstBadLaunches found = compare(failing);
  ASSERT_EQ(found.findings.size(), 1U);
  EXPECT_EQ(found.findings[0].rule, "first-nan");
  EXPECT_EQ(found.findings[0].message,
            "launch 2 wrote a NaN to out; the failed assertion shows no NaN, so this may be "
            "unrelated; `gpuharness debug` stops in it");
  EXPECT_EQ(found.remarks, os::Strings{});
  EXPECT_EQ(compare(with_digests({5})).remarks.back(),
            "every replay failed, so there is no passing attempt to compare with");
}

TEST(FirstBadLaunch, OnlyANanThatLeadsToATracedValuePromisesTheStop) {
  Snapshots failing = with_digests({5, 6, 7});
  failing[1].non_finite = nan_text;
  const auto same = compare(failing, {}, {.shows_nan = true, .writer = 2}).findings.at(0);
  EXPECT_EQ(same.message, "launch 2 wrote a NaN to out; `gpuharness debug` stops in it");
  EXPECT_EQ(same.confirmed, std::nullopt);
  const auto other = compare(failing, {}, {.shows_nan = true, .writer = 3}).findings.at(0);
  EXPECT_TRUE(other.message.ends_with("may be unrelated"));
  EXPECT_EQ(other.confirmed, false);
}

TEST(FirstBadLaunch, SteadyOutputIsBlamedBeforeOutputThatVariesAnyway) {
  const std::vector passing{with_digests({5, 10, 7, 8}), with_digests({5, 11, 7, 8})};
  const analysis::Finding steady = compare(with_digests({5, 12, 9, 9}), passing).findings.at(0);
  EXPECT_EQ(std::tie(steady.rule, steady.launch), std::tuple("first-divergence", 3U));
  EXPECT_NE(steady.message.find("between a passing and a failing"), std::string::npos);

  const analysis::Finding varying = compare(with_digests({5, 12, 7, 8}), passing).findings.at(0);
  EXPECT_EQ(varying.launch, 2U);
  EXPECT_NE(varying.message.find("between passing attempts too"), std::string::npos);
}

TEST(FirstBadLaunch, ALaunchThatPassingReplaysLackDiverges) {
  EXPECT_EQ(compare(with_digests({5, 1}), {with_digests({5})}).findings.at(0).launch, 2U);
}

TEST(FirstBadLaunch, EqualMemoryBlamesNoKernel) {
  const FirstBadLaunches found =
      compare(with_digests({5, 11}), {with_digests({5, 10}), with_digests({5, 11})});
  EXPECT_TRUE(found.findings.empty());
  ASSERT_EQ(found.remarks.size(), 2U);
  EXPECT_EQ(found.remarks[0], "no launch was seen to write a NaN or an infinity");
  EXPECT_TRUE(found.remarks[1].ends_with("the difference is on the host"));
}

TEST(FirstBadLaunch, UnsearchedMemoryIsMentionedUnlessItFollowsTheNan) {
  Snapshots failing = with_digests({5, 6, 7});
  failing[1].cut_short = failing[2].untyped = 1;
  EXPECT_EQ(compare(failing).remarks.size(), 4U);
  failing[1].non_finite = nan_text;
  const os::Strings remarks = compare(failing).remarks;
  ASSERT_EQ(remarks.size(), 1U);
  EXPECT_TRUE(remarks[0].starts_with("launch 2 reaches more than GPUHARNESS_SCAN_MB=2;"));
}

TEST(FirstBadLaunch, TheDebuggerGetsTheEarlierOfTheTwo) {
  const analysis::Findings findings{{.rule = "small-grid", .launch = 1},
                                    {.rule = "first-nan", .launch = 5},
                                    {.rule = "first-divergence", .launch = 3}};
  EXPECT_EQ(finding_to_stop_at(findings), &findings[2]);
  EXPECT_EQ(finding_to_stop_at({findings[0]}), nullptr);
}

TEST(HangInterrupt, FollowsTheHungLaunchOrElseTheLast) {
  results::Result hung;
  hung.totals.launches = 9;
  hung.fault = {.error = analysis::hang_error, .launch = 4};
  EXPECT_EQ(interrupt_for_hang(hung).launch, 4U);
  EXPECT_TRUE(interrupt_for_hang(hung).wait_for_earlier_work);
  hung.fault->launch = 0;
  EXPECT_EQ(interrupt_for_hang(hung).launch, 9U);
  EXPECT_FALSE(interrupt_for_hang(hung).wait_for_earlier_work);
}

/// No process is started here, because every quota is refused.
class Passes : public testing::Test {
 protected:
  Diagnosis diagnosis(Occasion occasion) {
    return {.occasion = occasion, .attempt = scope.attempt, .settings = options, .scope = &scope};
  }

  /// The name and least time of each quota that the passes ask for.
  std::string quotas_before_verdict() {
    std::string asked;
    Diagnosis before = diagnosis(Occasion::before_verdict);
    run_passes(before, [&](const Quota& quota, Diagnosis& /*asking*/) {
      asked += std::string(quota.name) + " " + os::seconds_text(quota.least_time.count());
      return "refused";
    });
    EXPECT_EQ(before.result_changed, !asked.empty());
    return asked;
  }

  results::JudgedScope scope{.saved = true};
  results::Result& result = scope.attempt.result;
  settings::Settings options;
};

TEST_F(Passes, NoneFollowsAPassOrAFailedAssertionUnasked) {
  EXPECT_FALSE(any_pass_applies(diagnosis(Occasion::before_verdict)));
  result.status = journal::Status::failed;
  scope.break_requested = true;
  EXPECT_FALSE(any_pass_applies(diagnosis(Occasion::before_verdict)));
  EXPECT_FALSE(any_pass_applies(diagnosis(Occasion::after_verdict)));
}

TEST_F(Passes, AFaultIsReplayedOnlyOnceItIsSaved) {
  analysis::Fault& fault = result.fault.emplace(analysis::Fault{"E"});
  EXPECT_EQ(quotas_before_verdict(), "faults 1 s");
  EXPECT_EQ(fault.replay, "refused");
  scope.saved = false;
  EXPECT_EQ(quotas_before_verdict(), "");
}

TEST_F(Passes, AHangIsReplayedOnlyIfTheGpuWasBusy) {
  analysis::Fault& fault = result.fault.emplace(analysis::Fault{analysis::hang_error});
  EXPECT_EQ(quotas_before_verdict(), "faults 3 s");
  fault.gpu_idle = true;
  EXPECT_EQ(quotas_before_verdict(), "");
}

TEST_F(Passes, TheDebuggerFollowsAFaultOrAFailureThatHadNoLiveSession) {
  options.debug = settings::Debug::stop;
  Diagnosis after = diagnosis(Occasion::after_verdict);
  EXPECT_FALSE(any_pass_applies(after));
  scope.break_requested = true;
  EXPECT_TRUE(any_pass_applies(after));
  after.debugged_live = true;
  EXPECT_FALSE(any_pass_applies(after));
  result.fault = analysis::Fault{"E"};
  EXPECT_TRUE(any_pass_applies(after));
}

}  // namespace
}  // namespace gpuharness::replay
