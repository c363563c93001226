#include "tool/supervisor/replay_quota.hpp"

#include <gtest/gtest.h>

namespace gpuharness::supervisor {
namespace {

TEST(ReplayQuota, AllowsAsManyAsTheLimitForEachName) {
  ReplayQuota quota(std::nullopt);
  EXPECT_TRUE(quota.take("faults", 2));
  EXPECT_TRUE(quota.take("faults", 2));
  EXPECT_FALSE(quota.take("faults", 2));
  EXPECT_TRUE(quota.take("leaks", 2));
  EXPECT_FALSE(quota.take("others", 0));
}

TEST(ReplayQuota, IsSharedThroughItsFolder) {
  const os::ScratchDir folder;
  ReplayQuota one(folder.path());
  ReplayQuota other(folder.path());
  EXPECT_TRUE(one.take("faults", 2));
  EXPECT_TRUE(other.take("faults", 2));
  EXPECT_FALSE(one.take("faults", 2));
  EXPECT_FALSE(other.take("faults", 2));
  EXPECT_TRUE(other.take("leaks", 2));
}

TEST(ReplayQuota, CountsByItselfIfTheFolderIsMissing) {
  const os::ScratchDir folder;
  ReplayQuota quota(folder.path() / "missing");
  EXPECT_TRUE(quota.take("faults", 1));
  EXPECT_FALSE(quota.take("faults", 1));
}

}  // namespace
}  // namespace gpuharness::supervisor
