// What shaking has recorded, in words.
#include <gtest/gtest.h>

#include "tests/unit/results/scope_builder.hpp"
#include "tool/analysis/refused_launches.hpp"
#include "tool/results/bad_access.hpp"

namespace gpuharness::test {
namespace {

std::string words_for(journal::BadAccess access, const std::string& subject = {}) {
  results::HostCalls calls({});
  access.allocation_bytes = 64;
  const auto finding = results::bad_access_finding(access, {}, calls, subject);
  return finding.message + " [" + finding.rule + "]";
}

TEST(BadAccess, SaysHowFarOutItWas) {
  using journal::AccessSeen;
  EXPECT_EQ(words_for({.offset = 64, .bytes = 1}),
            "something wrote 1 byte just past the end of a 64-byte allocation [out-of-bounds]");
  EXPECT_EQ(words_for({.offset = 72, .bytes = 4, .seen = AccessSeen::kernel_reads}, "scale"),
            "scale read 4 bytes, starting 8 bytes past the end of a 64-byte allocation "
            "[out-of-bounds]");
  EXPECT_EQ(words_for({.offset = -4, .bytes = 4, .seen = AccessSeen::copy_reads}),
            "a copy tried to read 4 bytes just before a 64-byte allocation [out-of-bounds]");
  EXPECT_EQ(words_for({.offset = -12, .bytes = 4, .kind = journal::MemoryKind::pinned}),
            "something wrote 4 bytes, starting 12 bytes before a 64-byte pinned allocation "
            "[out-of-bounds]");
  EXPECT_EQ(words_for({.offset = 8, .bytes = 4, .is_freed = 1}),
            "something wrote 4 bytes at offset 8 of a 64-byte allocation, which had been freed "
            "[use-after-free]");
}

TEST(RefusedLaunch, IsReportedOnceUnlessItIsTriedAgainOrTheCaseFails) {
  for (const auto status : {journal::Status::passed, journal::Status::failed}) {
    ScopeBuilder made;
    made.refused_launch("tuned");
    made.launch("tuned");
    for (int i = 0; i < 2; ++i) {
      made.refused_launch("lost");
      made.launch("other");
    }
    const auto ignored = analysis::ignored_refusals(made.end({.status = status}), made.names);
    ASSERT_EQ(ignored.size(), status == journal::Status::passed ? 1U : 0U);
    for (const auto& [finding, stack] : ignored) {
      EXPECT_EQ(finding.launch, 3U);
      EXPECT_TRUE(finding.message.starts_with("launch 3 with grid (0,1,1), block (0,0,0) and 0 "));
    }
  }
}

TEST(AnnotatedPool, CountsByItsBuffersAndNotByItsOwnSize) {
  ScopeBuilder made;
  made.allocate(0x1000, 1 << 20);
  made.add(journal::Memory{
      .time = ++made.now, .address = 0x1000, .change = journal::MemoryChange::becomes_pool});
  made.allocate(0x9000'0000, 100);
  EXPECT_EQ(made.end().memory.peak_device_bytes(), 100U);
}

}  // namespace
}  // namespace gpuharness::test
