#include "tool/supervisor/exit_status.hpp"

#include <gtest/gtest.h>

#include <csignal>
#include <utility>

namespace gpuharness::supervisor {
namespace {

std::pair<int, int> code_and_signal(const RunEnd& end) {
  const support::Exit exit = exit_status_of(end);
  return {exit.code, exit.signal};
}

TEST(ExitStatus, IsTheProgramsOwn) {
  EXPECT_EQ(code_and_signal({}), std::pair(0, 0));
  EXPECT_EQ(code_and_signal({.last_exit = {42, 0}}), std::pair(42, 0));
  EXPECT_EQ(code_and_signal({.last_exit = {0, SIGINT}}), std::pair(0, SIGINT));
}

TEST(ExitStatus, DoesNotPassOnTheSupervisorsOwnKill) {
  EXPECT_EQ(code_and_signal({.last_exit = {0, SIGKILL}, .killed_by_supervisor = true}),
            std::pair(1, 0));
}

TEST(ExitStatus, AFailureThatTheProgramMissedChangesOnlySuccess) {
  RunEnd end{.failure_outside_exit_code = true};
  EXPECT_EQ(code_and_signal(end), std::pair(1, 0));
  end.last_exit = {42, 0};
  EXPECT_EQ(code_and_signal(end), std::pair(42, 0));
  end.last_exit = {0, SIGTERM};
  EXPECT_EQ(code_and_signal(end), std::pair(0, SIGTERM));
}

TEST(ExitStatus, PassesOnTheCrashOfALoneCaseOnly) {
  RunEnd end{.last_exit = {1, 0}, .earlier_crash = support::Exit{0, SIGSEGV}, .cases_run = 1};
  EXPECT_EQ(code_and_signal(end), std::pair(0, SIGSEGV));
  for (const unsigned cases : {0U, 2U}) {
    end.cases_run = cases;
    EXPECT_EQ(code_and_signal(end), std::pair(1, 0));
  }
}

}  // namespace
}  // namespace gpuharness::supervisor
