#include "listeners/gtest/array_difference.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "listeners/gtest/array_reading.hpp"

namespace gpuharness::listeners {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using values::Format;

template <class T>
std::string difference_of(const std::vector<T>& actual, const std::vector<T>& expected,
                          Format format, detail::Tolerance tolerance = {}) {
  const auto array = [&](const std::vector<T>& values) {
    return HostArray{reinterpret_cast<const char*>(values.data()), values.size(), format};
  };
  return describe_difference(array(actual), array(expected), tolerance).value_or("same");
}

std::string of_floats(const std::vector<float>& actual, const std::vector<float>& expected,
                      detail::Tolerance tolerance = {}) {
  return difference_of(actual, expected, Format::float32, tolerance);
}

std::string of_ints(const std::vector<int>& actual, const std::vector<int>& expected) {
  return difference_of(actual, expected, Format::int32);
}

std::string with_wrong_indices(const std::function<bool(int)>& is_wrong) {
  std::vector<int> actual(100);
  for (int i = 0; i < 100; ++i) actual[i] = is_wrong(i) ? 1 : 0;
  return of_ints(actual, std::vector<int>(100));
}

TEST(ArrayDifference, NamesTheFirstElementWithAllItsDigits) {
  EXPECT_EQ(of_ints({1, 2, 3094}, {1, 2, 3093}),
            "in which 1 differs:\n    the first is element 2, which is 3094 and should be 3093");
  EXPECT_THAT(of_floats({std::nextafter(0.1F, 1.0F)}, {0.1F}),
              EndsWith("which is 0.10000001 and should be 0.1"));
  EXPECT_THAT(difference_of<std::uint64_t>({~0ULL}, {~0ULL - 1}, Format::uint64),
              EndsWith("is 18446744073709551615 and should be 18446744073709551614"));
  EXPECT_THAT(difference_of<std::uint16_t>({0x3c00}, {0xc100}, Format::half),
              EndsWith("which is 1 and should be -2.5"));
}

TEST(ArrayDifference, AFloatAndADoubleArePrintedApart) {
  const float found = 0.1F;
  const double wanted = 0.1;
  EXPECT_THAT(*listeners::describe_difference(
                  {reinterpret_cast<const char*>(&found), 1, Format::float32},
                  {reinterpret_cast<const char*>(&wanted), 1, Format::float64}, {}),
              EndsWith("which is 0.10000000149011612 and should be 0.1"));
}

TEST(ArrayDifference, AnInfiniteRelativeToleranceKeepsTheAbsoluteOneAtZero) {
  EXPECT_EQ(of_floats({1}, {0}, {2, INFINITY}), "same");
}

TEST(ArrayDifference, SaysWhereTheElementsAre) {
  const std::vector<std::pair<std::function<bool(int)>, std::string>> patterns{
      {[](int) { return true; }, "the whole array\n"},
      {[](int i) { return i >= 96; }, "the tail, from 96 to 99\n"},
      {[](int i) { return i < 2; }, "the head, from 0 to 1\n"},
      {[](int i) { return i / 10 == 3; }, "one run, from 30 to 39\n"},
      {[](int i) { return i % 32 == 31; }, "have a stride of 32, from 31 to 95\n"},
      {[](int i) { return i % 32 < 8; }, "runs of 8 with a stride of 32, from 0 to 99\n"},
      {[](int i) { return i == 5 || i == 50; }, "scattered from 5 to 50\n"},
      {[](int i) { return i % 10 == 0 && i != 50; }, "scattered from 0 to 90\n"},
      {[](int i) { return i % 10 == 0 || i == 91; }, "scattered from 0 to 91, in 10 runs\n"}};
  for (const auto& [is_wrong, text] : patterns) {
    EXPECT_THAT(with_wrong_indices(is_wrong), HasSubstr(text));
  }
}

TEST(ArrayDifference, SaysOnlyWhatHoldsForEveryWrongValue) {
  EXPECT_THAT(of_ints({1, 0, 0}, {1, 2, 3}), EndsWith("each of them is 0"));
  EXPECT_THAT(of_floats({NAN, NAN}, {1, 2}), EndsWith("each of them is NaN"));
  EXPECT_THAT(of_ints({3, 9, 4}, {1, 7, 4}), EndsWith("each is too high by 2"));
  EXPECT_THAT(of_floats({0.9F, 6.9F}, {1, 7}), EndsWith("each is too low by about 0.1"));
  EXPECT_THAT(of_ints({-1, -7, 0}, {1, 7, 0}), EndsWith("each is -1 times what it should be"));
  EXPECT_THAT(of_floats({0.5F, 3.5F}, {1, 7}), EndsWith("is about 0.5 times what it should be"));
  EXPECT_THAT(of_ints({1, 1, 7, 3}, {1, 7, 3, 9}), HasSubstr("the element before it"));
  EXPECT_THAT(of_ints({7, 3, 9, 9}, {1, 7, 3, 9}), HasSubstr("the element after it"));
  EXPECT_THAT(of_ints({3, 9, 9}, {1, 7, 4}), EndsWith("the largest error is 5, at index 2"));
  EXPECT_THAT(of_floats({2, NAN, 4}, {1, 2, 3}), EndsWith("NaN or infinite"));
}

TEST(ArrayDifference, AppliesTheTolerances) {
  EXPECT_EQ(of_floats({1.25F, 110}, {1, 100}, {0.25, 0.1}), "same");
  EXPECT_THAT(of_floats({1.25F, 111}, {1, 100}, {0.25, 0.1}), HasSubstr("element 1,"));
  EXPECT_EQ(of_floats({-NAN, -0.0F, INFINITY}, {NAN, 0, INFINITY}), "same");
  EXPECT_THAT(of_floats({NAN}, {1}, {1e30, 1}), EndsWith("which is NaN and should be 1"));
  EXPECT_THAT(of_floats({1}, {INFINITY}, {0, 1}), EndsWith("which is 1 and should be inf"));
}

TEST(ArrayReading, GivesTheDriversError) {
  const auto error_with = [](const char* failing_call, std::size_t count = 3) -> std::string {
    const intercept::Driver driver([&](std::string_view symbol) -> void* {
      constexpr auto copy =
          +[](char*, CUdeviceptr, std::size_t) { return CUDA_ERROR_INVALID_VALUE; };
      constexpr auto wait = +[] { return CUDA_SUCCESS; };
      if (symbol == failing_call) return nullptr;
      if (symbol == "cuMemcpyDtoH_v2") return reinterpret_cast<void*>(copy);
      return symbol == "cuCtxSynchronize" ? reinterpret_cast<void*>(wait) : nullptr;
    });
    try {
      read_device_array(driver, {&driver, count, {}, 4, true}, "the array");
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_THAT(error_with("cuCtxSynchronize"), HasSubstr("the wait for the device gave"));
  EXPECT_THAT(error_with(""), EndsWith("its 12 bytes must lie in one live CUDA allocation"));
  EXPECT_THAT(error_with("", -1), EndsWith("too large for the host's memory"));
}

}  // namespace
}  // namespace gpuharness::listeners
