#include "listeners/session/session.hpp"

#include <gmock/gmock.h>

#include "tests/unit/process/support.hpp"

namespace gpuharness::listeners {
namespace {

using journal::Status;
using protocol::Kind;

const char* const no_texts = nullptr;
const gpuharness_case_result empty_result{.properties = &no_texts};

/// A session whose supervisor is played by the test. Answers are sent ahead of their questions.
class SupervisedSession : public testing::Test {
 protected:
  SupervisedSession() {
    auto [ours, theirs] = os::Channel::pair();
    supervisor = std::move(ours);
    os::write_file(journal_file, "");
    protocol::send(supervisor, protocol::Welcome{.journal = journal_file});
    session.join_supervisor(
        std::make_unique<debughooks::SupervisorLink>(0, std::move(theirs), os::Channel()), {});
  }

  std::vector<Kind> received() const {
    std::vector<Kind> kinds;
    while (supervisor.readable({})) kinds.push_back(protocol::kind_of(*supervisor.receive()));
    return kinds;
  }

  void launch() { session.process().chain.launch({}, testing_support::succeeds); }

  os::ScratchDir scratch;
  os::Path journal_file = scratch.path() / "journal";
  os::Channel supervisor;
  Session& session =
      *new Session("gtest", Unit::cases, {});  // A joined session is never destroyed.
};

TEST_F(SupervisedSession, DividesTheProcessIntoScopes) {
  protocol::send(supervisor, protocol::Verdict{});
  session.begin_iteration({.count = 1, .seed = 42});
  session.begin_suite("A");
  session.begin_case("A.b", "a.cpp", 7);
  EXPECT_EQ(session.end_case(Status::passed, empty_result).failure_message, nullptr);
  session.end_suite();
  session.end_process(0);

  EXPECT_THAT(received(),
              testing::ElementsAre(Kind::hello, Kind::iteration_began, Kind::phase_began,
                                   Kind::phase_began, Kind::case_ended, Kind::phase_began));
  const testing_support::JournalContent content(journal_file);
  os::Strings names;
  for (const auto& scope : content.scopes) {
    names.push_back(content.names.text(scope.begin->name));
    EXPECT_TRUE(scope.end) << names.back();
  }
  EXPECT_THAT(names, testing::ElementsAre("(start-up and global set-up)", "A (set-up)", "A.b",
                                          "A (tear-down)", "(global tear-down and exit)"));
  EXPECT_TRUE(content.scopes[2].is_case());
  EXPECT_EQ(content.scopes[2].begin->seed, 42U);
}

TEST_F(SupervisedSession, RecordsAFailureAfterItsLaunchesButNotTheEchoOfAVerdict) {
  protocol::send(supervisor, protocol::Verdict{"it leaks", {{"gpuharness_kernels", "2"}}});
  launch();
  session.begin_case("A.b");
  launch();
  launch();
  session.note_failure("a.cpp", 9, "wrong");
  session.request_break();  // It does nothing without GPUHARNESS_DEBUG.
  const gpuharness_verdict verdict = session.end_case(Status::failed, empty_result);
  EXPECT_STREQ(verdict.failure_message, "it leaks");
  EXPECT_STREQ(verdict.properties[1], "2");
  EXPECT_EQ(verdict.properties[2], nullptr);
  session.note_failure("a.cpp", 1, verdict.failure_message);

  const auto scopes = testing_support::JournalContent(journal_file).scopes;
  ASSERT_EQ(scopes.at(1).failures.size(), 1U);
  EXPECT_EQ(scopes[1].failures[0].launches_before, 2U);
  EXPECT_THAT(scopes.at(2).failures, testing::IsEmpty());
}

TEST_F(SupervisedSession, ReportsAFaultInSetUpOnce) {
  protocol::send(supervisor, protocol::Ack{});
  session.process().faults.check(CUDA_ERROR_ILLEGAL_ADDRESS);
  session.begin_suite("A");
  session.end_suite();
  EXPECT_THAT(received(), testing::ElementsAre(Kind::hello, Kind::faulted, Kind::phase_began,
                                               Kind::phase_began));
}

TEST_F(SupervisedSession, LeavesTheVerdictAloneIfTheSupervisorIsGone) {
  session.begin_case("A.b");
  supervisor = {};
  EXPECT_EQ(session.end_case(Status::passed, empty_result).failure_message, nullptr);
}

TEST(Session, FailsAPassingCaseUnderStrictIfNothingIsRecorded) {
  Session session("gtest", Unit::cases, {.strict = true});
  EXPECT_EQ(session.end_case(Status::passed, empty_result).failure_message, nullptr);
  session.stand_down("no driver");
  EXPECT_STREQ(session.end_case(Status::passed, empty_result).failure_message,
               "GPUHARNESS_STRICT: the capture could not start: no driver");
  EXPECT_EQ(session.end_case(Status::skipped, empty_result).failure_message, nullptr);
}

TEST(MemoryNeed, ProcessesOfOneRunAddUpAndALaterRunReplacesThem) {
  using protocol::MemoryNeed;
  const MemoryNeed stored{"run 1", 2, 500, 300};
  EXPECT_EQ(combine_needs({"run 1", 1, 900, 100}, stored), (MemoryNeed{"run 1", 2, 900, 300}));
  EXPECT_EQ(combine_needs({"run 2", 1, 50, 100}, stored), (MemoryNeed{"run 2", 1, 50, 100}));
  EXPECT_EQ(combine_needs({"run 2", 1, 50, 0}, stored), (MemoryNeed{"run 2", 1, 50, 300}));
  EXPECT_EQ(MemoryNeed::parse("7 1 50 300\n"), (MemoryNeed{"7", 1, 50, 300}));
  EXPECT_EQ(MemoryNeed::parse("7 1 50 30"), std::nullopt);
}

TEST(Protocol, CarriesAPassWithItsParametersAndRefusesAnotherVersion) {
  const protocol::ReplayRequest request{protocol::pass::StopAtLaunch{1500, "why", true}, {"A.b"}};
  const std::string bytes = protocol::pack_versioned(request);
  const auto copy = protocol::unpack_versioned<protocol::ReplayRequest>(bytes);
  EXPECT_EQ(std::get<protocol::pass::StopAtLaunch>(copy.pass).launch, 1500U);
  EXPECT_EQ(copy.target.name, "A.b");
  EXPECT_THROW(protocol::unpack_versioned<protocol::ReplayRequest>(protocol::pack(request)),
               protocol::VersionMismatch);
  EXPECT_THROW(
      protocol::unpack_versioned<protocol::ReplayRequest>(bytes.substr(0, bytes.size() - 1)),
      std::runtime_error);
}

}  // namespace
}  // namespace gpuharness::listeners
