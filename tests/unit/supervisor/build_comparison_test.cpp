#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <deque>

#include "tool/replay/comparison/first_difference.hpp"

namespace gpuharness::replay::comparison {
namespace {

using testing::Contains;
using testing::HasSubstr;

/// A replay in which each launch overwrites one buffer.
class MadeUpReplay : public LaunchSource {
 public:
  template <class T>
  MadeUpReplay& writes(const std::vector<T>& values, const protocol::ElementType& type,
                       const std::string& kernel = "step") {
    const std::string bytes(reinterpret_cast<const char*>(values.data()),
                            values.size() * sizeof(T));
    kernels_.push_back(kernel);
    outputs_.push_back({.launch = kernels_.size(),
                        .allocations = {{1, 0, bytes.size(), {{0, 1, type}}, {}, {{0, bytes}}}}});
    return *this;
  }
  MadeUpReplay& ints(const std::vector<int>& values, const std::string& kernel = "step") {
    return writes(values, {"int"}, kernel);
  }
  MadeUpReplay& floats(const std::vector<float>& values, const std::string& type = "float") {
    return writes(values, {type});
  }
  MadeUpReplay& loses_last_record() {
    outputs_.pop_back();
    return *this;
  }

  const LaunchImage* launch(std::uint64_t number) override {
    if (number > outputs_.size()) return nullptr;
    while (read_ < number) latest_ = &device_.apply(outputs_[read_++]);
    return latest_;
  }
  const std::deque<std::string>& kernels() const { return kernels_; }

 private:
  std::deque<std::string> kernels_;
  std::vector<protocol::LaunchOutput> outputs_;
  DeviceImage device_;
  std::size_t read_ = 0;
  const LaunchImage* latest_ = nullptr;
};

/// The first replay of each build comes first. A build that has only one is given a twin.
FirstDifference compare_replays(std::vector<MadeUpReplay> failing, std::vector<MadeUpReplay> good,
                                std::optional<double> tolerance = {}) {
  const auto build_of = [](std::vector<MadeUpReplay>& replays) {
    if (replays.size() == 1) replays.push_back(replays[0]);
    Build build{.replay = replays.data()};
    for (const std::string& kernel : replays[0].kernels()) build.kernels.push_back(&kernel);
    for (std::size_t i = 1; i < replays.size(); ++i) build.repeats.push_back(&replays[i]);
    return build;
  };
  return find_first_difference(build_of(failing), build_of(good), tolerance);
}

/// The element that differs after one launch, if any does.
std::optional<std::uint64_t> differing_float(const std::vector<float>& failing,
                                             const std::vector<float>& good,
                                             std::optional<double> tolerance = {},
                                             const std::string& type = "float") {
  const auto found = compare_replays({MadeUpReplay().floats(failing, type)},
                                     {MadeUpReplay().floats(good, type)}, tolerance);
  return found.finding ? found.finding->element : std::nullopt;
}

TEST(BuildComparison, HoldsFloatsToARelativeTolerance) {
  EXPECT_EQ(differing_float({1.000001F, 2000.01F}, {1, 2000}), std::nullopt);
  EXPECT_EQ(differing_float({1.000001F, 2000.1F}, {1, 2000}), 1U);
  EXPECT_EQ(differing_float({1.000001F, 2000.1F}, {1, 2000}, 1e-3), std::nullopt);
  EXPECT_EQ(differing_float({1.000001F, 2000}, {1, 2000}, 0), 0U);
}

TEST(BuildComparison, AllowsCancellationTheErrorOfATypicalElement) {
  EXPECT_EQ(differing_float({5, 6, 7, 1e-6F}, {5, 6, 7, -1e-6F}), std::nullopt);
  EXPECT_EQ(differing_float({5e-6F, 6e-6F, 1e-6F}, {5e-6F, 6e-6F, -1e-6F}), 2U);
  EXPECT_EQ(differing_float({3e38F, 3e38F, 1}, {3e38F, 3e38F, 2}), 2U);
}

TEST(BuildComparison, TakesNaNsAndInfinitiesOnlyForThemselves) {
  EXPECT_EQ(differing_float({-NAN, INFINITY, -0.0F}, {NAN, INFINITY, 0}), std::nullopt);
  EXPECT_EQ(differing_float({1, NAN}, {1, 2}), 1U);
  EXPECT_EQ(differing_float({INFINITY, 1}, {3e38F, 1}), 0U);
}

TEST(BuildComparison, GuessesAnUnknownTypeAndSaysSo) {
  EXPECT_EQ(differing_float({1.000001F, 2.5F, 9}, {1, 2.5F, 3}, {}, ""), 2U);
  const auto rounded = compare_replays({MadeUpReplay().writes<double>({0.1 + 1e-15, 0.7, 1.3}, {})},
                                       {MadeUpReplay().writes<double>({0.1, 0.7, 1.3}, {})});
  EXPECT_FALSE(rounded.finding);
  EXPECT_THAT(rounded.remarks, Contains(HasSubstr("whose type is unknown")));
  const auto exact = compare_replays({MadeUpReplay().writes<int>({7, 1000001}, {})},
                                     {MadeUpReplay().writes<int>({7, 1000000}, {})});
  ASSERT_TRUE(exact.finding);
  EXPECT_THAT(exact.finding->details, Contains(HasSubstr("read as 32-bit integers")));
}

TEST(BuildComparison, ReadsEachMemberOfAStructInItsOwnFormat) {
  struct Body {
    int id;
    float mass;
    double place;
  };
  const auto compare = [](Body second) {
    const protocol::ElementType type{
        "Body", sizeof(Body), {{4, 1, values::Format::float32}, {8, 1, values::Format::float64}}};
    return compare_replays({MadeUpReplay().writes<Body>({{1, 2, 3}, second}, type)},
                           {MadeUpReplay().writes<Body>({{1, 2, 3}, {1 << 30, 5, 6}}, type)});
  };
  EXPECT_FALSE(compare({1 << 30, 5.000001F, 6 + 1e-13}).finding);
  EXPECT_THAT(compare({1 << 30, 5, 6.5}).finding.value_or(analysis::Finding{}).message,
              HasSubstr("at byte 8 of element 1 of the buffer in argument 1 is 6.5, but 6"));
  const auto wrong_id = compare({(1 << 30) + 1, 5, 6});
  ASSERT_TRUE(wrong_id.finding);
  EXPECT_EQ(wrong_id.finding->element, 4U);
  EXPECT_THAT(wrong_id.remarks, testing::IsEmpty());
}

TEST(BuildComparison, PassesOverWhatVariesInTheGoodBuild) {
  const auto found = compare_replays(
      {MadeUpReplay().ints({7, 1}).ints({5, 6})},
      {MadeUpReplay().ints({8, 1}).ints({5, 5}), MadeUpReplay().ints({9, 1}).ints({5, 5})});
  ASSERT_TRUE(found.finding);
  EXPECT_EQ(found.finding->launch, 2U);
  EXPECT_THAT(found.remarks, Contains(HasSubstr("launch 1: passed over output that varies")));
}

TEST(BuildComparison, PassesOverAnOrderThatVariesInTheFailingBuild) {
  const auto found =
      compare_replays({MadeUpReplay().ints({2, 1, 3}), MadeUpReplay().ints({3, 1, 2})},
                      {MadeUpReplay().ints({1, 2, 3})});
  EXPECT_FALSE(found.finding);
}

TEST(BuildComparison, NamesASteadyOrderAndTheNextWrongValue) {
  const auto found = compare_replays({MadeUpReplay().ints({1, 3, 2}).ints({4, 4, 9})},
                                     {MadeUpReplay().ints({1, 2, 3}).ints({4, 4, 4})});
  ASSERT_TRUE(found.finding);
  EXPECT_EQ(found.finding->launch, 1U);
  EXPECT_THAT(found.finding->details, Contains(HasSubstr("but only in their order")));
  EXPECT_THAT(found.finding->details, Contains(HasSubstr("does not matter, see launch 2")));
}

TEST(BuildComparison, NamesARaceThatOnlyTheFailingBuildHas) {
  const auto found = compare_replays({MadeUpReplay().ints({98}), MadeUpReplay().ints({93})},
                                     {MadeUpReplay().ints({100})});
  ASSERT_TRUE(found.finding);
  EXPECT_THAT(found.finding->details, Contains(HasSubstr("varies between failing replays")));
}

TEST(BuildComparison, FindsItsStepAgainAfterAnExtraLaunch) {
  const auto found = compare_replays(
      {MadeUpReplay().ints({1}, "run<A>()").ints({1}, "run<Log>()").ints({3}, "run<B>()")},
      {MadeUpReplay().ints({1}, "run<A>()").ints({2}, "run<B>()")});
  ASSERT_TRUE(found.finding);
  EXPECT_EQ(found.finding->launch, 3U);
  EXPECT_THAT(found.finding->details, Contains(HasSubstr("does not make launch 2")));
}

TEST(BuildComparison, ComparesAnotherInstanceOfATemplate) {
  const auto found = compare_replays({MadeUpReplay().ints({3}, "tile<32>(int*)")},
                                     {MadeUpReplay().ints({2}, "tile<16>(int*)")});
  ASSERT_TRUE(found.element);
  EXPECT_THAT(found.finding->details, Contains("the good build's kernel is tile<16>(int*)"));
}

TEST(BuildComparison, NamesAReplacedKernelIfNothingElseDiffers) {
  const auto found = compare_replays({MadeUpReplay().ints({1}).ints({3}, "fast")},
                                     {MadeUpReplay().ints({1}).ints({2}, "slow")});
  ASSERT_TRUE(found.finding);
  EXPECT_EQ(found.finding->message,
            "the good build makes its launch 2, slow, in place of this build's launch 2, fast");
  EXPECT_FALSE(found.finding->element);
}

TEST(BuildComparison, SaysHowFarItGot) {
  const auto cut = compare_replays({MadeUpReplay().ints({1}).ints({3}).loses_last_record()},
                                   {MadeUpReplay().ints({1}).ints({2})});
  EXPECT_FALSE(cut.finding);
  EXPECT_THAT(cut.remarks, Contains(HasSubstr("first 1 launch, and the rest were not compared")));
  const auto longer =
      compare_replays({MadeUpReplay().ints({1})}, {MadeUpReplay().ints({1}).ints({2}, "finish")});
  EXPECT_THAT(longer.remarks, Contains(HasSubstr("the good build goes on with launch 2, finish")));
}

TEST(BuildComparison, RefusesAPatchOutsideItsRange) {
  EXPECT_THROW(MemoryImage().apply({1, 64, 8, {}, {{68, "12345"}}}), std::runtime_error);
  EXPECT_THROW(MemoryImage().apply({1, 64, 8, {}, {{0, "1"}}}), std::runtime_error);
}

}  // namespace
}  // namespace gpuharness::replay::comparison
