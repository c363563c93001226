#include "debughooks/comparison/watched_memory.hpp"

#include <gmock/gmock.h>

#include <cstring>

namespace gpuharness::debughooks {
namespace {

class WatchedMemoryTest : public testing::Test {
 protected:
  static constexpr std::uint64_t base = 0x7000'0000'0000;
  static constexpr std::uint64_t block_bytes = 8192;

  static std::uint64_t address_of(std::uint64_t ordinal) {
    return base + ordinal * 2 * block_bytes;
  }
  void store(std::uint64_t address, std::uint64_t word) {
    std::memcpy(&device_[address - base], &word, sizeof word);
  }

  WatchedMemory watcher(std::uint64_t byte_limit) {
    return {[this](char* to, std::uint64_t from, std::uint64_t bytes) {
              return device_.copy(to, bytes, from - base) == bytes && !reading_fails_;
            },
            byte_limit};
  }
  protocol::LaunchOutput launch_with(WatchedMemory& memory, std::uint64_t pointer) const {
    return memory.before_launch({{.address = pointer, .argument = 1}}, blocks_);
  }

  std::string device_ = std::string(8 * block_bytes, '\0');
  Blocks blocks_{{address_of(1), {block_bytes, 1}}, {address_of(2), {block_bytes, 2}}};
  bool reading_fails_ = false;
};

TEST_F(WatchedMemoryTest, RecordsOnlyWhatChangedAndWhen) {
  WatchedMemory memory = watcher(1 << 20);
  store(address_of(1) + 64, 5);
  auto first = launch_with(memory, address_of(1));
  store(address_of(1) + 5000, 6);
  memory.after_launch(first);
  const auto& changes = first.allocations.at(0);
  EXPECT_EQ(changes.before_launch.at(0).offset, 64U);
  ASSERT_EQ(changes.by_launch.size(), 1U);
  EXPECT_EQ(changes.by_launch[0].offset, 4992U);
  EXPECT_EQ(changes.by_launch[0].bytes.size(), 64U);
  EXPECT_TRUE(launch_with(memory, address_of(1)).allocations.at(0).before_launch.empty());
}

TEST_F(WatchedMemoryTest, FollowsPointersAndRecordsThemWithoutTheirAddress) {
  WatchedMemory memory = watcher(1 << 20);
  store(address_of(1), address_of(2) + block_bytes);
  store(address_of(2), address_of(1));
  const auto output = launch_with(memory, address_of(1));
  ASSERT_EQ(output.allocations.size(), 2U);
  std::uint64_t recorded = 0;
  std::memcpy(&recorded, output.allocations[0].before_launch.at(0).bytes.data(), sizeof recorded);
  EXPECT_EQ(recorded, protocol::MemoryPatch::pointer_mark + block_bytes);
}

TEST_F(WatchedMemoryTest, RemembersAStructsFloatsForALaunchWithoutArguments) {
  using Kind = debuginfo::Type::Kind;
  const debuginfo::Type number{Kind::number, "float", 4, values::Format::float32};
  const debuginfo::Type pair{.kind = Kind::structure, .bytes = 8, .members = {{"y", 4, &number}}};
  WatchedMemory memory = watcher(1 << 20);
  memory.before_launch({{.address = address_of(1), .argument = 1, .element = &pair}}, blocks_);
  const auto graph = memory.before_launch({{.address = address_of(1)}}, blocks_);
  const protocol::ElementType& type = graph.allocations.at(0).buffers.at(0).type;
  EXPECT_EQ(type.struct_bytes, 8U);
  EXPECT_EQ(type.floats.at(0).offset, 4U);
}

TEST_F(WatchedMemoryTest, StaysWithinItsLimit) {
  WatchedMemory memory = watcher(1024);
  const auto first = launch_with(memory, address_of(1) + 4100);
  EXPECT_TRUE(first.cut_short);
  EXPECT_EQ(first.allocations.at(0).start, 4096U);
  EXPECT_EQ(first.allocations.at(0).bytes, 1024U);
  EXPECT_THAT(launch_with(memory, address_of(2)).forgotten, testing::ElementsAre(1));
}

TEST_F(WatchedMemoryTest, SaysThatMemoryCouldNotBeRead) {
  WatchedMemory memory = watcher(1 << 20);
  EXPECT_FALSE(launch_with(memory, address_of(1)).cut_short);
  reading_fails_ = true;
  EXPECT_TRUE(launch_with(memory, address_of(1)).cut_short);
}

}  // namespace
}  // namespace gpuharness::debughooks
