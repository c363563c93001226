// The search for an element, against a made-up program that downloads integers and checks each.
#include "tool/replay/values/element_search.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "tool/replay/values/history.hpp"
#include "tool/replay/values/store_text.hpp"

namespace gpuharness::test {
namespace {

namespace trace = protocol::trace;

template <class T>
struct CheckingProgram {
  std::vector<std::vector<T>> downloads;
  std::vector<std::vector<T>> expected;
  unsigned replays = 0;

  trace::Report run(const protocol::pass::TraceValue& pass) {
    ++replays;
    trace::Report report{.file = "test.cu", .line = 7};
    for (std::uint64_t i = 0; i < downloads.size(); ++i) {
      const std::uint64_t bytes = downloads[i].size() * sizeof(T);
      report.handovers.push_back({i + 1,
                                  true,
                                  i + 1,
                                  {0, bytes},
                                  {1 << 20, bytes},
                                  {reinterpret_cast<const char*>(downloads[i].data()), bytes}});
    }
    auto got = downloads;
    for (const auto& [when, step, place, length, bytes] : pass.alterations) {
      const std::string mark =
          bytes.empty() ? pass.noise.bytes(step, 0, place.offset, length) : bytes;
      std::memcpy(reinterpret_cast<char*>(got[step - 1].data()) + place.offset, mark.data(),
                  length);
    }
    for (std::size_t i = 0; i < got.size() && !report.failed; ++i) {
      const auto [value, wanted] = std::mismatch(got[i].begin(), got[i].end(), expected[i].begin());
      report.failed = value != got[i].end();
      if (!report.failed) continue;
      report.message =
          "Expected equality of these values:\n  got\n    Which is: " + std::to_string(*value) +
          "\n  wanted\n    Which is: " + std::to_string(*wanted);
    }
    return report;
  }

  std::optional<replay::Element> find() {
    const trace::Report survey = run({});
    const replay::RunTrace replay = [this](const auto& pass) { return run(pass); };
    return replay::find_element(replay, survey, replay::operands_in(survey.message).at(0)).element;
  }
};

/// The values are 0, 1 and 2, so the rejected one is as common as can be, and there are no hints.
template <class T>
void expect_found_among_common_values(std::size_t size) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    CheckingProgram<T> program;
    for (int i = 0; i < 3; ++i) {
      auto& values = program.expected.emplace_back(size);
      if (seed % 2 == 0) std::generate(values.begin(), values.end(), [&] { return random() % 3; });
    }
    program.downloads = program.expected;
    const std::size_t download = random() % 3;
    const std::size_t index = random() % size;
    program.expected[download][index] = (program.downloads[download][index] + 1) % 3;
    const auto element = program.find();
    ASSERT_TRUE(element) << "seed " << seed << " after " << program.replays;
    EXPECT_EQ(element->place.allocation, download + 1) << seed;
    EXPECT_EQ(element->place.offset, index * sizeof(T)) << seed;
    EXPECT_EQ(element->bytes.size(), sizeof(T)) << seed;
  }
}

TEST(ElementSearch, FindsACommonInt) { expect_found_among_common_values<int>(3000); }
TEST(ElementSearch, FindsACommonLong) { expect_found_among_common_values<std::int64_t>(500); }
TEST(ElementSearch, FindsACommonShort) { expect_found_among_common_values<std::int16_t>(500); }
TEST(ElementSearch, FindsACommonByte) { expect_found_among_common_values<std::uint8_t>(500); }
TEST(ElementSearch, FindsOneOfAFew) { expect_found_among_common_values<int>(3); }

TEST(ElementSearch, ARareValueTakesOneExperiment) {
  CheckingProgram<int> program{{{10, 20, 31, 40, 50, 60}}, {{10, 20, 30, 40, 50, 60}}};
  EXPECT_EQ(program.find()->place.offset, 8);
  EXPECT_EQ(program.replays, 2);
}

TEST(PartialStores, AWrongByteThatALaunchDidNotStoreHasAnotherWriter) {
  std::string_view expected = "2132153620";  // 0x7f161514
  const replay::Element pixel{.bytes = "\x14\x79\x16\x7f",
                              .expected = replay::take_number(expected)};
  trace::Write write{.store_count = 1, .stores = {{.mask = 0xff00'0000}}};
  EXPECT_EQ(replay::wrong_byte_left_by(write, pixel), 1);
  write.stores[0].mask = 0xffff;
  EXPECT_FALSE(replay::wrong_byte_left_by(write, pixel));
  write.stores[0] = {.is_atomic = true};
  EXPECT_FALSE(replay::wrong_byte_left_by(write, pixel));
}

TEST(DecidingStore, NamesAThreadOnlyIfNoOtherStoredTheValue) {
  const trace::Store loser{0, "(0,0,0)", "(1,0,0)", false, false};
  const trace::Store winner{1, "(0,0,0)", "(2,0,0)", false, true};
  trace::Write write{.store_count = 2, .stores = {winner, loser}, .sites = {{}, {}}};
  EXPECT_EQ(replay::deciding_store(write).store->thread, "(2,0,0)");
  EXPECT_EQ(replay::StoreText::threads(write), ", block (0,0,0) thread (2,0,0)");

  write.stores[1].stored_final_value = true;
  EXPECT_EQ(replay::StoreText::threads(write), ", in 2 stores by several threads");

  write.stores = {loser, loser};
  EXPECT_EQ(replay::deciding_store(write).store, nullptr);

  write.stores = {winner};  // The other store has dropped out of the log.
  EXPECT_FALSE(replay::deciding_store(write).is_only_thread);
}

}  // namespace
}  // namespace gpuharness::test
