#include <gmock/gmock.h>

#include <cmath>

#include "debughooks/element_types.hpp"
#include "debughooks/launch_buffers.hpp"

namespace gpuharness::debughooks {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

const Blocks two_blocks{{0x1000, {256, 2}}, {0x2000, {64, 1}}};

TEST(ReachableBuffers, FollowPointersAlsoInsideStructs) {
  const auto pointer = bytes_of<std::uint64_t>({0x1010});
  const auto count = bytes_of<int>({0x1000});
  const auto view = bytes_of<std::uint64_t>({7, 0x1080, 0x2040});
  EXPECT_THAT(reachable_buffers({pointer, count, view}, {"float*", "int", "View"}, two_blocks),
              ElementsAre(FieldsAre(0x1010, 0x70, "float", 1), FieldsAre(0x1080, 0x80, "", 3)));
}

TEST(ReachableBuffers, AreAllAllocationsIfNoArgumentTells) {
  EXPECT_THAT(reachable_buffers({}, {}, two_blocks),
              ElementsAre(FieldsAre(0x2000, 64, "", 0), FieldsAre(0x1000, 256, "", 0)));
}

TEST(Digest, IgnoresWhereAllocationsHappenToLie) {
  const Blocks moved{{0x8000, {256, 2}}};
  const auto digest = address_independent_digest(bytes_of<std::uint64_t>({5, 0x1008}), two_blocks);
  EXPECT_EQ(address_independent_digest(bytes_of<std::uint64_t>({5, 0x8008}), moved), digest);
  EXPECT_NE(address_independent_digest(bytes_of<std::uint64_t>({5, 0x8010}), moved), digest);
  EXPECT_NE(address_independent_digest(bytes_of<std::uint64_t>({6, 0x8008}), moved), digest);
}

TEST(NonFinite, FindsOnlyWhatTheLaunchWrote) {
  const auto before = bytes_of<float>({NAN, 1, 2, 3});
  EXPECT_EQ(first_new_non_finite(before, bytes_of<float>({NAN, 5, NAN, 3}), "float"),
            "a NaN to element 2");
  EXPECT_EQ(first_new_non_finite(before, bytes_of<float>({0, -INFINITY, 2, 3}), "float4"),
            "an infinity to element 1");
  EXPECT_EQ(first_new_non_finite(before, bytes_of<float>({NAN, 3e38F, 0, 0}), "float"),
            std::nullopt);
  EXPECT_EQ(first_new_non_finite(before, bytes_of<int>({-1, -1, -1, -1}), "int"), std::nullopt);
}

TEST(NonFinite, KnowsEachFloatingPointFormat) {
  const std::string zeros(8, '\0');
  const auto halves = bytes_of<std::uint16_t>({0x7bff, 0x7c00, 0x7f81, 0});
  EXPECT_EQ(first_new_non_finite(zeros, halves, "__half2"), "an infinity to element 1");
  EXPECT_EQ(first_new_non_finite(zeros, halves, "__nv_bfloat16"), "a NaN to element 2");
  EXPECT_EQ(first_new_non_finite(zeros, bytes_of<double>({NAN}), "double"), "a NaN to element 0");
  for (const auto* type : {"unsigned long long", "uint4", "double2"})
    EXPECT_TRUE(is_known_element_type(type)) << type;
  for (const auto* type : {"", "void", "Particle"})
    EXPECT_FALSE(is_known_element_type(type)) << type;
}

}  // namespace
}  // namespace gpuharness::debughooks
