#include "tool/supervisor/live_journal.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/journal/writer.hpp"

namespace gpuharness::supervisor {
namespace {

using journal::Status;

/// A child process records one case for each status, as a test process does.
void record_cases(const os::Path& file, const std::vector<Status>& statuses) {
  const pid_t child = fork();
  if (child != 0) {
    waitpid(child, nullptr, 0);
    return;
  }
  journal::Writer& writer = *new journal::Writer;
  writer.open(os::open_file(file, O_RDWR | O_CREAT));
  for (const Status status : statuses) {
    const std::string name = "case " + std::to_string(writer.next_scope());
    writer.append(
        journal::ScopeBegin{.name = writer.intern(name), .kind = journal::ScopeKind::test});
    writer.append(journal::ScopeEnd{.status = status});
  }
  _exit(0);
}

TEST(LiveJournal, ShowsCasesBeforeTheyAreWrittenUntilOneHasSomethingToReport) {
  const os::ScratchDir scratch;
  LiveJournal live(
      {.invocation = {.framework = protocol::framework::gtest, .program = "/tests"},
       .settings = {{"GPUHARNESS_DIR", scratch.path()}, {"GPUHARNESS_PROFILE", "on"}}});
  record_cases(live.path(), {Status::passed, Status::skipped, Status::failed, Status::passed});

  os::Strings shown;
  const auto scopes = live.take_ended_scopes([&](const results::JudgedScope& scope) {
    EXPECT_FALSE(exists(scope.attempt.folder));
    shown.push_back(scope.attempt.result.ref.name);
  });
  EXPECT_EQ(shown, (os::Strings{"case 1", "case 2"}));
  live.wait_for_writes();
  ASSERT_EQ(scopes.size(), 4U);
  for (const auto& scope : scopes) EXPECT_TRUE(exists(scope.attempt.folder / "trace.json"));
}

}  // namespace
}  // namespace gpuharness::supervisor
