#include "debughooks/capsules/reachable_memory.hpp"

#include <gmock/gmock.h>

#include <map>

namespace gpuharness::debughooks {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class MemoryOfALaunch : public testing::Test, public AddressSpace {
 protected:
  static constexpr std::uint64_t base = 0x7f00'0000'0000;

  static std::string words(const std::vector<std::uint64_t>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]};
  }

  Pointee& put(const std::string& name, std::uint64_t offset, std::string content,
               Pointee::Kind kind = Pointee::Kind::memory) {
    Pointee& pointee = pointees_[base + offset];
    pointee = {kind, {.name = name, .address = base + offset}, content.size()};
    contents_[base + offset] = std::move(content);
    return pointee;
  }

  Pointee at(std::uint64_t address) override {
    const auto next = pointees_.upper_bound(address);
    if (next == pointees_.begin()) return {};
    const Pointee& pointee = std::prev(next)->second;
    return address - pointee.region.address < pointee.bytes ? pointee : Pointee{};
  }

  std::string read(std::uint64_t address, std::uint64_t /*bytes*/) override {
    return contents_[address];
  }

  std::vector<std::string> reached_by(const std::string& argument, bool is_pointer = false) {
    const ReachableMemory found =
        reachable_memory({{"argument 1", argument, is_pointer}}, variables, *this, room);
    omissions = found.omissions;
    std::vector<std::string> names;
    for (const auto& region : found.regions) {
      EXPECT_EQ(region.content, contents_[region.address]);
      names.push_back(region.name);
    }
    return names;
  }

  std::vector<Pointee> variables;
  std::uint64_t room = 1 << 20;
  std::vector<std::string> omissions;

 private:
  std::map<std::uint64_t, Pointee> pointees_;
  std::map<std::uint64_t, std::string> contents_;
};

TEST_F(MemoryOfALaunch, FollowsNestedPointersThroughACycle) {
  put("a", 0, words({7, base + 1024 + 3}));
  put("unreached", 512, words({base}));
  put("b", 1024, words({base, base + 1024}));
  EXPECT_THAT(reached_by(words({base + 8})), ElementsAre("a", "b"));
  EXPECT_THAT(omissions, ElementsAre());
}

TEST_F(MemoryOfALaunch, FollowsThePointersInVariables) {
  put("target", 0, "abc");
  variables = {put("variable", 512, words({base}))};
  EXPECT_THAT(reached_by(""), ElementsAre("variable", "target"));
}

TEST_F(MemoryOfALaunch, FindsAPointerInAPackedStruct) {
  put("a", 0, "abc");
  EXPECT_THAT(reached_by("xyz" + words({base})), ElementsAre("a"));
}

TEST_F(MemoryOfALaunch, TakesAnEndPointerForItsAllocation) {
  put("first", 0, std::string(512, 'x'));
  put("second", 512, std::string(512, 'x'));
  put("third", 1024, "abc");
  EXPECT_THAT(reached_by(words({base + 1027})), ElementsAre("third"));
  EXPECT_THAT(reached_by(words({base + 1024})), ElementsAre("third", "second"));
  room = 100;
  EXPECT_THAT(reached_by(words({base + 1024})), ElementsAre("third"));
  EXPECT_THAT(omissions, ElementsAre(HasSubstr("second")));
}

TEST_F(MemoryOfALaunch, TakesAnArgumentThatIsIndexedFromOne) {
  put("a", 512, "abc");
  EXPECT_THAT(reached_by(words({base + 508})), ElementsAre("a"));
}

TEST_F(MemoryOfALaunch, TakesAllMappingsOfAReservation) {
  put("low", 0, "abcd").neighbours = {base + 4};
  put("middle", 4, "abcd").neighbours = {base + 3, base + 8};
  put("high", 8, "abcd").neighbours = {base + 7, base + 12};
  EXPECT_THAT(reached_by(words({base + 1})), ElementsAre("low", "middle", "high"));
}

TEST_F(MemoryOfALaunch, RefusesAHostPointerOnlyIfItIsAnArgumentItself) {
  put("heap", 0, "abc", Pointee::Kind::host);
  EXPECT_THAT([&] { reached_by(words({base}), true); },
              ThrowsMessage<std::runtime_error>(HasSubstr("argument 1 is a host pointer")));
  EXPECT_THAT(reached_by(words({1, base, base + 1})), ElementsAre());
  EXPECT_THAT(omissions, ElementsAre("byte 8 of argument 1 holds a host pointer"));
}

TEST_F(MemoryOfALaunch, RefusesAPeerAndTooMuchByName) {
  put("a", 0, words({base + 512}));
  put("b", 512, "abc", Pointee::Kind::peer);
  EXPECT_THAT([&] { reached_by(words({base})); },
              ThrowsMessage<std::runtime_error>("a points to memory of a peer GPU"));
  put("b", 512, "abc");
  room = 10;
  EXPECT_THAT([&] { reached_by(words({base})); },
              ThrowsMessage<std::runtime_error>(HasSubstr("a leads to b, of 3 bytes")));
}

TEST_F(MemoryOfALaunch, FollowsALongListWithoutRecursion) {
  constexpr std::uint64_t nodes = 30'000;
  for (std::uint64_t i = 0; i < nodes; ++i) put("node", i * 16, words({base + (i + 1) * 16}));
  EXPECT_EQ(reached_by(words({base})).size(), nodes);
}

}  // namespace
}  // namespace gpuharness::debughooks
