#include "tool/support/path_map.hpp"

#include <gtest/gtest.h>

namespace gpuharness::support {
namespace {

TEST(PathMap, RewritesWholeFoldersWhereAPathBegins) {
  PathMap moved;
  moved.add("/ci/repo/", "/home/repo");
  moved.add("/ci/repo/build", "/fast/out");
  const std::vector<std::pair<std::string, std::string>> expected{
      {"/ci/repo", "/home/repo"},
      {"/ci/repo/build/tests/x", "/fast/out/tests/x"},
      {"/ci/repo/builder", "/home/repo/builder"},
      {"--data=/ci/repo/a.bin", "--data=/home/repo/a.bin"},
      {"/ci/repo/build:/usr/lib:/ci/repo", "/fast/out:/usr/lib:/home/repo"},
      {"/ci/repository", "/ci/repository"},
      {"/ci/repo 2/a", "/ci/repo 2/a"},
      {"/mnt/ci/repo/a", "/mnt/ci/repo/a"},
      {"", ""}};
  for (const auto& [text, now] : expected) EXPECT_EQ(moved.applied_to(text), now);
}

TEST(PathMap, RewritesAPathOnlyOnce) {
  PathMap moved;
  moved.add("/a", "/b");
  moved.add("/b", "/a/a");
  EXPECT_EQ(moved.applied_to("/a/x:/b/x"), "/b/x:/a/a/x");
}

TEST(PathMap, IgnoresFoldersThatWouldMatchEverythingOrNothing) {
  PathMap moved;
  for (const char* from : {"", "/", "relative"}) moved.add(from, "/here");
  moved.add("/known", "");
  EXPECT_TRUE(moved.moves().empty());
}

}  // namespace
}  // namespace gpuharness::support
