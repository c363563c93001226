// Each case fails in another way. The stand-in has no Sanitizer API, so only elements and launches
// can be found.
#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <thread>

#include "tests/standin/buffers.hpp"

namespace {

using standin::Buffer;

constexpr int size = 2000;

template <class T>
void ramp(T* out, int count, int spoiled, T step) {
  for (int i = 0; i < count; ++i) out[i] = static_cast<T>((i + (i == spoiled ? 0.5 : 0)) * step);
}

void put(int* out, int at, int value) { out[at] = value; }

void rotate(const int* in, int* out, int by) {
  for (int i = 0; i < size; ++i) out[i] = in[(i + by) % size];
}

void add_three(const int* in, int* out, int spared) {
  for (int i = 0; i < size - 1; ++i) out[i] = in[i] + (i == spared ? 0 : 3);
}

template <class T>
void launch_ramp(const Buffer<T>& out, int spoiled, T step, int count = size) {
  standin::launch<ramp<T>>("_Z4rampv", out.data(), count, spoiled, step);
}

void launch_put(const Buffer<int>& out, int at, int value) {
  standin::launch<put>("_Z3putv", out.data(), at, value);
}

template <class T>
std::vector<T> spoiled_ramp(T step) {
  const Buffer<T> other(size);
  const Buffer<T> out(size);  // allocation of out
  launch_ramp(other, -1, step);
  launch_ramp(out, 1031, step);
  launch_ramp(other, -1, step);
  return out.download();
}

template <class T>
std::vector<T> right_ramp(T step) {
  std::vector<T> values(size);
  ramp(values.data(), size, -1, step);
  return values;
}

template <class T>
void expect_equal_elements(T step) {
  const auto got = spoiled_ramp(step);
  const auto expected = right_ramp(step);
  for (int i = 0; i < size; ++i) ASSERT_EQ(got[i], expected[i]);
}

TEST(Ramp, Int) { expect_equal_elements(3); }
TEST(Ramp, Negative) { expect_equal_elements<std::int64_t>(-4); }
TEST(Ramp, Short) { expect_equal_elements<std::int16_t>(2); }
TEST(Ramp, Float) { expect_equal_elements(0.1F); }
TEST(Ramp, Vectors) { EXPECT_EQ(spoiled_ramp(3), right_ramp(3)); }
TEST(Ramp, Elements) { EXPECT_THAT(spoiled_ramp(3), testing::ElementsAreArray(right_ramp(3))); }
TEST(Ramp, Container) { EXPECT_THAT(spoiled_ramp(3), testing::ContainerEq(right_ramp(3))); }

TEST(Ramp, Pointwise) {
  EXPECT_THAT(spoiled_ramp(0.1), testing::Pointwise(testing::DoubleNear(1e-3), right_ramp(0.1)));
}

TEST(Ramp, Near) {
  const auto got = spoiled_ramp(0.1F);
  for (int i = 0; i < size; ++i) EXPECT_NEAR(i * 0.1, got[i], 1e-3);
}

TEST(Ramp, Less) {
  const auto got = spoiled_ramp(4);
  for (int i = 0; i < size; ++i) EXPECT_GT(4 * i + 1, got[i]);
}

/// The kernel stores a 0 over a 0, among zeros that are right.
TEST(Zero, AmongZeros) {
  const Buffer<int> flags(size);
  cuMemsetD8(flags.address(), 0, flags.bytes());
  launch_put(flags, 3, 1);
  launch_put(flags, 777, 0);
  launch_put(flags, 1500, 1);
  const auto got = flags.download();
  for (int i = 0; i < size; ++i) ASSERT_EQ(got[i], i == 3 || i == 777 || i == 1500 ? 1 : 0);
}

TEST(Zero, SkippedTail) {
  const Buffer<int> out(size);
  cuMemsetD8(out.address(), 0, out.bytes());  // memset of the tail
  launch_ramp(out, -1, 3, 1792);
  const auto got = out.download();
  for (int i = 0; i < size; ++i) EXPECT_EQ(got[i], 3 * i);
}

TEST(Zero, SkippedAfterFill) {
  const Buffer<int> out(size);
  launch_ramp(out, -1, 0);
  launch_ramp(out, -1, 3, 1792);
  EXPECT_EQ(out.download(), right_ramp(3));
}

/// The input is in managed memory, so its own history could be followed past the upload.
TEST(Zero, SkippedInPlace) {
  const Buffer<int> staged(size, /*managed=*/true);
  const Buffer<int> out(size);
  std::iota(staged.data(), staged.data() + size, 1);
  cuMemcpy(out.address(), staged.address(), out.bytes());
  launch_ramp(out, -1, 3, 1792);
  EXPECT_EQ(out.download(), right_ramp(3));
}

TEST(Moved, ByCopiesAndKernel) {
  const Buffer<int> first(size);
  Buffer<int> second(size);
  const Buffer<int> third(size);
  const Buffer<int> out(size);
  launch_ramp(first, 1031, 3);
  const auto on_host = first.download();
  second.upload(on_host);
  cuMemcpy(third.address(), second.address(), third.bytes());
  standin::launch<rotate>("_Z6rotatev", third.data(), out.data(), 31);
  const auto got = out.download();
  for (int i = 0; i < size; ++i) EXPECT_EQ(got[i], 3 * ((i + 31) % size));
}

TEST(Moved, FromWrongPlace) {
  const Buffer<int> in(size);
  const Buffer<int> out(size);
  launch_ramp(in, -1, 3);
  standin::launch<rotate>("_Z6rotatev", in.data(), out.data(), 6);
  EXPECT_EQ(out.download()[10], 3 * 15);
}

/// Every value that the kernel computes also occurs in its input.
TEST(Moved, OnlySeemingly) {
  const Buffer<int> in(size);
  const Buffer<int> out(size);
  launch_ramp(in, -1, 3);
  standin::launch<add_three>("_Z9add_threev", in.data(), out.data(), 10);
  EXPECT_EQ(out.download()[10], 33);
}

TEST(Zero, ComputedEverywhere) {
  const Buffer<int> out(size);
  launch_ramp(out, -1, 0);
  launch_put(out, 3, 7);
  EXPECT_EQ(out.download()[12], 1);
}

TEST(Other, Managed) {
  const Buffer<int> out(size, /*managed=*/true);
  launch_ramp(out, 1031, 3);
  for (int i = 0; i < size; ++i) EXPECT_EQ(out.data()[i], 3 * i);
}

/// The host uses the count before it checks it.
TEST(Other, Count) {
  const Buffer<int> count(1);
  launch_put(count, 0, 99);
  EXPECT_EQ(std::min(count.download()[0], 100), 100);
}

TEST(Other, Flag) {
  const Buffer<int> ok(1);
  launch_put(ok, 0, 1);
  launch_put(ok, 0, 0);
  EXPECT_TRUE(ok.download()[0]);
}

/// Altering either count alone fails the first check, which has passed.
TEST(Other, CrossChecked) {
  const Buffer<int> count(1);
  launch_put(count, 0, 99);
  const int first = count.download()[0];
  launch_put(count, 0, 99);
  EXPECT_EQ(first, count.download()[0]);
  EXPECT_EQ(first, 100);
}

TEST(Other, ManagedReference) {
  const Buffer<int> reference(size, /*managed=*/true);
  ramp(reference.data(), size, -1, 3);
  const auto got = spoiled_ramp(3);
  for (int i = 0; i < size; ++i) EXPECT_EQ(reference.data()[i], got[i]);
}

TEST(Other, Threads) {
  const Buffer<int> out(size);
  std::thread([&] {
    standin::start_with_real_memory();
    launch_ramp(out, 1031, 3);
  }).join();
  launch_put(out, 0, 0);
  EXPECT_EQ(out.download()[1031], 3093);
}

TEST(Other, BothSides) {
  const Buffer<int> reference(size);
  launch_ramp(reference, -1, 3);
  const auto expected = reference.download();
  const auto got = spoiled_ramp(3);
  for (int i = 0; i < size; ++i) EXPECT_EQ(expected[i], got[i]);
}

TEST(Unrelated, SameValue) {
  const auto got = spoiled_ramp(3);
  EXPECT_EQ(std::stoi("42"), 24);
}

TEST(Unrelated, SumOfZeros) {
  const Buffer<int> out(size);
  launch_ramp(out, -1, 0);
  const auto got = out.download();
  EXPECT_EQ(std::accumulate(got.begin(), got.end(), 0), 5);
}

TEST(Unrelated, SumWithZero) {
  const Buffer<int> partial(2);
  launch_put(partial, 0, 4950);
  const auto got = partial.download();
  EXPECT_EQ(got[0] + got[1], 19900);
}

TEST(Unrelated, OverwrittenByHost) {
  auto got = spoiled_ramp(3);
  got[1031] = 3094;
  EXPECT_EQ(got[1031], 3093);
}

TEST(Unrelated, OnlyOnce) {
  const bool ran_before = std::ifstream("ran").good();
  const std::ofstream mark("ran");
  EXPECT_EQ(spoiled_ramp(3)[1031], ran_before ? 3094 : 3093);
}

}  // namespace
