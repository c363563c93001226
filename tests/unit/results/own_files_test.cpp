// Recovery, pruning and retention delete only what gpuharness wrote.

#include "tool/results/own_files.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "made_up_results.hpp"
#include "tool/results/catalogue.hpp"
#include "tool/results/recovery.hpp"
#include "tool/results/retention.hpp"
#include "tool/results/run_folder.hpp"

namespace gpuharness::test {
namespace {

os::Path put_old_file(const os::Path& file, const std::string& content = "the user's") {
  create_directories(file.parent_path());
  os::write_file(file, content);
  const auto old = last_write_time(file) - std::chrono::hours(50);
  last_write_time(file, old);
  last_write_time(file.parent_path(), old);
  return file;
}

os::Strings entries_below(const os::Path& folder) {
  os::Strings found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    found.push_back(entry.path().lexically_relative(folder));
  }
  std::sort(found.begin(), found.end());
  return found;
}

constexpr const char* journal_start = "#GPUJRNL";

TEST(OwnFiles, PruningLeavesAUsersFilesInAnAttempt) {
  ArtifactFolder folder;
  results::Result result = passing_result();
  result.saved_files = {"sanitizer.txt", "debugger-2.txt", "hang.txt", "notes.txt"};
  const auto old = folder.store(result, {.job = "1"}, 10);
  // Of these, debugger.txt has a name that gpuharness uses, but the result does not list it.
  for (const char* name : {"notes.txt", "trace.json.gz", "kept/hang.txt", "debugger.txt",
                           "sanitizer.txt", "debugger-2.txt", "result.json.partial"}) {
    put_old_file(old / name);
  }
  create_symlink("notes.txt", old / "hang.txt");
  results::keep_newest_runs(folder.store(passing_result(), {.job = "2"}), 1);
  EXPECT_EQ(entries_below(old), (os::Strings{"debugger.txt", "hang.txt", "kept", "kept/hang.txt",
                                             "notes.txt", "trace.json.gz"}));
}

TEST(OwnFiles, WhatPruningLeavesIsNoUnreadableResult) {
  ArtifactFolder folder;
  const auto notes = put_old_file(folder.store(passing_result(), {.job = "1"}, 10) / "notes.txt");
  results::keep_newest_runs(folder.store(passing_result(), {.job = "2"}), 1);
  EXPECT_TRUE(exists(notes));
  EXPECT_EQ(results::read_catalogue({folder.root()}).problems, os::Strings{});
}

TEST(OwnFiles, AFolderThatIsOnlyNamedLikeAnAttemptStays) {
  ArtifactFolder folder;
  const auto real = folder.store(passing_result(), {.job = "1"}, 10);
  const auto saved = folder.root() / "saved/for later" / real.filename();
  create_directories(saved.parent_path());
  copy(real, saved);
  put_old_file(real.parent_path() / "20200101T000000.000-a-b-000001/trace.json");
  put_old_file(real.parent_path() / "20200101T000000.000-a-b-000002/result.json", "{}");
  copy(real, real.parent_path() / "20200101T000000.000-a-b-000003");
  ASSERT_TRUE(results::remove_attempt(real));

  const auto newest = folder.store(passing_result(), {.job = "2"});
  const os::Strings before = entries_below(folder.root());
  results::keep_newest_runs(newest, 1);
  results::keep_within(folder.root(), 0, {.job = "2"});
  EXPECT_EQ(entries_below(folder.root()), before);
}

TEST(OwnFiles, NoLinkIsFollowed) {
  ArtifactFolder elsewhere;
  const auto attempt = elsewhere.store(passing_result(), {.job = "1"}, 10);
  const os::ScratchDir root;
  create_directory_symlink(elsewhere.root() / "tests", root.path() / "tests");
  EXPECT_FALSE(results::remove_attempt(root.path() / attempt.lexically_relative(elsewhere.root())));
  EXPECT_TRUE(exists(attempt / "trace.json"));
}

TEST(OwnFiles, OnlyATraceIsDeletedAsATrace) {
  ArtifactFolder folder;
  results::Result result = passing_result();
  result.trace = "notes.txt";
  const auto notes = put_old_file(folder.store(result, {.job = "1"}) / "notes.txt");
  EXPECT_EQ(results::keep_within(folder.root(), 0, {.job = "1"}), 0U);
  EXPECT_TRUE(exists(notes));
}

TEST(OwnFiles, AUsersLargeFileCostsNoTrace) {
  ArtifactFolder folder;
  const auto attempt = folder.store(passing_result(), {.job = "1"}, 10);
  put_old_file(attempt / "core", std::string(2 << 20, 'x'));
  EXPECT_EQ(results::keep_within(folder.root(), 1, {.job = "1"}), 0U);
}

TEST(OwnFiles, RecoveryLeavesOtherProgramsFolders) {
  const os::ScratchDir scratch;
  const os::Path running = scratch.path() / "a/.running";
  for (const char* name : {"server.pid", "job/state", "0123abcd/journal", "both/journal"}) {
    put_old_file(running / name);
  }
  put_old_file(running / "both/run.json", R"({"format": 1})");
  put_old_file(scratch.path() / "outside/run/journal", journal_start);
  create_directory_symlink(scratch.path() / "outside/run", running / "link");
  create_directory(scratch.path() / "b");
  create_directory_symlink(scratch.path() / "outside", scratch.path() / "b/.running");
  const os::Strings before = entries_below(scratch.path());
  results::read_catalogue({scratch.path()});
  EXPECT_EQ(entries_below(scratch.path()), before);
}

TEST(OwnFiles, RecoveryRemovesWhatAKilledSupervisorLeft) {
  const os::ScratchDir root;
  const os::Path running = root.path() / ".running";
  put_old_file(running / "a/trace-1.partial");
  put_old_file(running / "a/journal", journal_start);
  put_old_file(running / "b/journal", "");
  put_old_file(running / "b/notes.txt");
  put_old_file(running / "b/run.json",
               to_json(results::RunInfo{.id = "b", .invocation = passing_result().invocation}));
  results::recover(root.path());
  EXPECT_EQ(entries_below(running), (os::Strings{"b", "b/notes.txt"}));
}

TEST(OwnFiles, ARunLeavesAUsersFileInItsFolder) {
  const os::ScratchDir root;
  results::RunInfo run;
  put_old_file(results::RunFolder(root.path(), run).journal().replace_filename("notes.txt"));
  EXPECT_EQ(entries_below(root.path() / ".running" / run.id), os::Strings{"notes.txt"});
}

TEST(OwnFiles, SeveralWritersOfOneFileDoNotDisturbEachOther) {
  const os::ScratchDir scratch;
  const os::Path file = scratch.path() / "report";
  put_old_file(scratch.path() / "report.partial");
  const auto write_often = [&](char letter) {
    for (int i = 0; i < 100; ++i) EXPECT_NO_THROW(os::write_file(file, std::string(9999, letter)));
  };
  std::thread other(write_often, 'a');
  write_often('b');
  other.join();
  EXPECT_EQ(entries_below(scratch.path()), (os::Strings{"report", "report.partial"}));
}

}  // namespace
}  // namespace gpuharness::test
