#include "tool/ctest/housekeeping.hpp"

#include <gtest/gtest.h>

#include "helpers.hpp"

namespace gpuharness::ctest {
namespace {

TEST(Trim, IsDueAfterAMinuteOrASixteenthOfTheLimit) {
  const UsedFolder folder{.keep_mb = 16};
  EXPECT_FALSE(is_trim_due(folder, (1 << 20) - 1, os::Seconds(60)));
  EXPECT_TRUE(is_trim_due(folder, 1 << 20, os::Seconds(0)));
  EXPECT_TRUE(is_trim_due(folder, 0, os::Seconds(61)));
}

TEST(Trim, IsNeverDueWithoutALimit) {
  EXPECT_FALSE(is_trim_due({.keep_mb = 0}, 1 << 30, os::Seconds::max()));
}

class Housekeeping : public testing::Test {
 protected:
  /// Makes the notes of another run, which last changed `age` ago.
  os::Path notes_of_age(const char* id, std::chrono::hours age) const {
    os::Path notes = settings::CtestRun{id, scratch.path()}.notes();
    create_directories(notes);
    last_write_time(notes, std::filesystem::file_time_type::clock::now() - age);
    return notes;
  }

  os::ScratchDir scratch;
  test::ScopedEnvironment environment{{{settings::CtestRun::id_variable, "17"},
                                       {settings::CtestRun::folder_variable, scratch.path()}}};
};

TEST_F(Housekeeping, EachFolderIsTakenOnceAndSummarisedIfAnyProgramAsks) {
  announce_folder({.dir = "/a"});
  announce_folder({.profile = settings::Profile::on, .dir = "/a"});
  announce_folder({.dir = "/b", .keep_mb = std::nullopt});
  announce_folder({.dir = "/c", .batch = true});
  os::Strings used;
  for (const auto& folder : take_used_folders()) {
    used.push_back(folder.dir + " " + folder.job + " " + std::to_string(folder.keep_mb) +
                   (folder.summarised ? " summarised" : ""));
  }
  EXPECT_EQ(used, (os::Strings{"/a 17 2048 summarised", "/b 17 0", "/c 17 2048 summarised"}));
  EXPECT_TRUE(take_used_folders().empty());
}

TEST_F(Housekeeping, TheNotesOfOtherRunsAreKeptForTwoDays) {
  const os::Path recent = notes_of_age("1", std::chrono::hours(47));
  const os::Path abandoned = notes_of_age("2", std::chrono::hours(49));
  take_used_folders();
  EXPECT_TRUE(exists(recent));
  EXPECT_FALSE(exists(abandoned));
}

TEST_F(Housekeeping, DeletesOnlyItsOwnNotes) {
  const os::Path notes = notes_of_age("17", std::chrono::hours(0));
  const os::Path foreign = notes_of_age("photos", std::chrono::hours(49));
  for (const char* name : {"resources.json", "fault-0", "gate-x"}) os::write_file(notes / name, "");
  for (const char* name : {"mine.txt", "draft-2", "sub/resources.json"}) {
    test::write_with_folders(notes / name, "text");
  }
  take_used_folders();
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(notes)), 3);
  EXPECT_TRUE(exists(notes / "draft-2") && exists(notes / "sub/resources.json") && exists(foreign));
}

TEST_F(Housekeeping, FollowsNoLink) {
  const os::Path kept = scratch.path() / "elsewhere/17/resources.json";
  test::write_with_folders(kept, "text");
  create_directory_symlink(scratch.path() / "elsewhere", scratch.path() / "runs");
  create_symlink(kept, scratch.path() / ".trimmed");
  take_used_folders();
  trim_if_due({.dir = scratch.path(), .keep_mb = 1}, 1 << 20);
  EXPECT_EQ(os::read_file(kept), "text");
}

TEST_F(Housekeeping, AFolderThatWasNeverTrimmedIsDue) {
  EXPECT_FALSE(trim_if_due({.dir = scratch.path(), .keep_mb = 1}, 0));
  EXPECT_TRUE(exists(scratch.path() / ".trimmed"));
}

}  // namespace
}  // namespace gpuharness::ctest
