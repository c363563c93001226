#include "tool/analysis/leaks.hpp"

#include <gtest/gtest.h>

#include "scope_builder.hpp"
#include "tool/results/leak_suspect.hpp"

namespace gpuharness::test {
namespace {

/// Follows made-up scopes of one process, which are numbered from 1.
class KeptMemoryTest : public testing::Test {
 protected:
  void follow(ScopeBuilder& builder) {
    builder.scope.id = ++scopes_;
    memory.follow(builder.end(), builder.names);
  }

  void SetUp() override {
    ScopeBuilder first;
    first.allocate(0x1000, 100);
    first.allocate(0x2000, 20);
    follow(first);
  }

  std::uint64_t bytes_of_first() const { return analysis::total_bytes(memory.by_scope()[1]); }

  static ScopeBuilder tear_down_that_ends_the_context() {
    ScopeBuilder builder(journal::ScopeKind::setup);
    builder.add(journal::Memory{.change = journal::MemoryChange::context_end});
    return builder;
  }

  analysis::KeptMemory memory;

 private:
  journal::ScopeId scopes_ = 0;
};

TEST_F(KeptMemoryTest, ALaterScopeMayFreeMemoryAndGetItsAddress) {
  ScopeBuilder later;
  later.release(0x1000);
  later.allocate(0x1000, 7);
  follow(later);
  EXPECT_EQ(bytes_of_first(), 20U);
  EXPECT_EQ(analysis::total_bytes(memory.by_scope()[2]), 7U);
  EXPECT_EQ(memory.sizes_freed_later(1), std::set<std::uint64_t>{100});
}

TEST_F(KeptMemoryTest, AResetFreesEverything) {
  ScopeBuilder last = tear_down_that_ends_the_context();
  last.call("cudaDeviceReset");
  follow(last);
  EXPECT_EQ(bytes_of_first(), 0U);
}

TEST_F(KeptMemoryTest, TheEndOfTheContextAtExitFreesNothing) {
  ScopeBuilder tear_down = tear_down_that_ends_the_context();
  follow(tear_down);
  EXPECT_EQ(bytes_of_first(), 120U);
  ScopeBuilder shows_that_it_was_no_exit;
  follow(shows_that_it_was_no_exit);
  EXPECT_EQ(bytes_of_first(), 0U);
}

TEST_F(KeptMemoryTest, HoldsOnlyAddressesInsideAnAllocation) {
  EXPECT_TRUE(memory.holds(0x1000) && memory.holds(0x2000 + 19));
  EXPECT_FALSE(memory.holds(0xfff) || memory.holds(0x1000 + 100) || memory.holds(0x3000));
}

TEST(Leak, OnlyAPassingTestThatKeepsMemoryMayLeak) {
  const auto may_leak = [](journal::ScopeKind kind, journal::Status status, bool frees) {
    ScopeBuilder builder(kind);
    builder.allocate(0x1000, 100);
    if (frees) builder.release(0x1000);
    return analysis::may_leak(builder.end({.status = status}));
  };
  EXPECT_TRUE(may_leak(journal::ScopeKind::test, journal::Status::passed, false));
  EXPECT_FALSE(may_leak(journal::ScopeKind::test, journal::Status::passed, true));
  EXPECT_FALSE(may_leak(journal::ScopeKind::test, journal::Status::failed, false));
  EXPECT_FALSE(may_leak(journal::ScopeKind::timed_loop, journal::Status::passed, false));
}

TEST(Leak, IsWhatOneCallLeavesInBothExecutions) {
  const analysis::KeptAllocation workspace{.bytes = 64, .stack = 1};
  const analysis::KeptAllocation cache{.bytes = 64, .stack = 2};
  const auto leaked = [](const auto& first, const auto& second, bool freed_older) {
    return analysis::total_bytes(analysis::repeated_allocations(first, second, freed_older));
  };
  using Kept = analysis::KeptAllocations;
  EXPECT_EQ(leaked(Kept{workspace}, Kept{}, false), 0U);
  EXPECT_EQ(leaked(Kept{workspace}, Kept{cache}, true), 0U);
  EXPECT_EQ(leaked(Kept{workspace, {.bytes = 5, .stack = 3}}, Kept{cache, {.bytes = 7, .stack = 3}},
                   true),
            7U);
  EXPECT_EQ(leaked(Kept{{.bytes = 5, .stack = 3}}, Kept{{.bytes = 5, .stack = 4}}, false), 5U);
}

TEST(Leak, IsNoBufferThatReplacesAnEarlierOneOfTheSameCall) {
  const analysis::KeptAllocations one{{.bytes = 64, .stack = 2}};
  EXPECT_EQ(analysis::without_replacements(one, {{2, 1}}, {}).size(), 0U);
  EXPECT_EQ(analysis::without_replacements({one[0], one[0]}, {{2, 1}}, {}).size(), 1U);
  EXPECT_EQ(analysis::without_replacements(one, {{3, 1}}, {}).size(), 1U);
  EXPECT_EQ(analysis::without_replacements(one, {{2, 1}}, {{2, 1}}).size(), 1U) << "a tear-down";
}

TEST(Leak, LeavesOutWhatNvidiasLibrariesAllocate) {
  ScopeBuilder builder;
  const auto from = [&](std::uint64_t bytes, const os::Frame& frame) {
    return analysis::KeptAllocation{.bytes = bytes, .stack = builder.text(os::stack_text({frame}))};
  };
  std::map<journal::ScopeId, analysis::KeptAllocations> kept{
      {1, {from(1, {"/x/libcublasLt.so.12"}), from(20, {"/x/libcublas/libcudf.so"})}},
      {2, {from(300, {"/x/tests", 16, "cublasCreate_v2"})}}};
  results::CallStacks stacks;
  results::keep_programs_own(kept, builder.names, stacks);
  ASSERT_EQ(kept.size(), 1U);
  EXPECT_EQ(analysis::total_bytes(kept.at(1)), 20U);
}

}  // namespace
}  // namespace gpuharness::test
