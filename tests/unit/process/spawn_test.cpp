#include "common/os/spawn.hpp"

#include <gtest/gtest.h>
#include <pthread.h>

namespace gpuharness::os {
namespace {

TEST(Spawn, GivesStandardOutputWithoutRunningForkHandlers) {
  static bool forked = false;
  pthread_atfork([] { forked = true; }, nullptr, nullptr);
  EXPECT_EQ(output_of({"/bin/sh", "-c", "echo \"$0\"; echo other >&2", "a b"}, Seconds(60)),
            "a b\n");
  EXPECT_FALSE(forked);
}

TEST(Spawn, GivesUpOnAProgramThatIsMissingOrNeverEnds) {
  EXPECT_EQ(output_of({"/no/such/program"}, Seconds(60)), "");
  EXPECT_EQ(output_of({"/bin/sh", "-c", "exec sleep 1000"}, Seconds(0.05)), "");
}

TEST(Coprocess, AnswersUntilItEnds) {
  Coprocess shell({"/bin/sh"});
  shell.send("echo one; echo two\n");
  EXPECT_EQ(shell.read_line(Seconds(60)), "one");
  EXPECT_EQ(shell.read_line(Seconds(60)), "two");
  EXPECT_FALSE(shell.has_ended());
  shell.send("echo last; exit\n");
  EXPECT_EQ(shell.read_line(Seconds(60)), "last");
  EXPECT_EQ(shell.read_line(Seconds(60)), std::nullopt);
  shell.send("echo too late\n");
  EXPECT_TRUE(shell.has_ended());
}

TEST(Coprocess, GivesUpOnAProgramThatIsMissingOrSilent) {
  for (const Strings& argv : {Strings{"/no/such/program"}, {"/bin/sh", "-c", "exec sleep 1000"}}) {
    Coprocess program(argv);
    EXPECT_EQ(program.read_line(Seconds(0.05)), std::nullopt);
    EXPECT_TRUE(program.has_ended());
  }
}

}  // namespace
}  // namespace gpuharness::os
