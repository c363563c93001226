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

}  // namespace
}  // namespace gpuharness::os
