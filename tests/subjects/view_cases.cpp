// NaNs and infinities behind structs and views. Each suite has a planted bug and its correct twin.
// nvcc compiles this file for a GPU, and the host compiler for the stand-in machine.
#include <gtest/gtest.h>

#include <vector>

#include "tests/subjects/view_kernels.hpp"

#ifdef __CUDACC__
#include <cuda_fp16.h>

#include <cuda/std/span>

template <class T>
class Buffer {
 public:
  explicit Buffer(std::size_t size) : size_(size) {
    cudaMalloc(&data_, size * sizeof(T));
    cudaMemset(data_, 0, size * sizeof(T));
  }
  ~Buffer() { cudaFree(data_); }
  T* data() const { return data_; }
  void upload(const std::vector<T>& values) {
    cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyDefault);
  }
  std::vector<T> download() const {
    std::vector<T> values(size_);
    cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDefault);
    return values;
  }

 private:
  std::size_t size_;
  T* data_ = nullptr;
};
#define LAUNCH(kernel, symbol, ...) kernel<<<1, 1>>>(__VA_ARGS__)
#else
#include "tests/standin/buffers.hpp"
using standin::Buffer;
#define LAUNCH(kernel, symbol, ...) standin::launch<kernel>(symbol, __VA_ARGS__)
#endif

namespace {

constexpr int count = 32;

void fill(float* out, int size, float value) {
  LAUNCH(fill_floats, "_Z11fill_floatsPfif", out, size, value);
}

void scale(const float* in, float* out, int size, float factor) {
  LAUNCH(scale_floats, "_Z12scale_floatsPKfPfif", in, out, size, factor);
}

void find_least(const float* in, float* least) {
  fill(least, 1, INFINITY);
  LAUNCH(keep_least, "_Z10keep_leastPKfiPf", in, count, least);
}

/// The assertion sees only a sum from the host, so the NaN search alone can find the launch.
template <class T>
T sum_of(const Buffer<T>& buffer) {
  T sum = 0;
  for (const T value : buffer.download()) sum += value;
  return sum;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWINS(suite)                        \
  void run_##suite(bool bug);               \
  TEST(suite, Bug) { run_##suite(true); }   \
  TEST(suite, Good) { run_##suite(false); } \
  void run_##suite(bool bug)
// NOLINTEND(bugprone-macro-parentheses)

TWINS(NanInView) {
  const Buffer<int> status(1);
  const Buffer<double> values(count);
  const View<double> view{{count - 4}, status.data(), values.data() + 4};
  LAUNCH(divide_view<double>, "_Z11divide_viewIdEv4ViewIT_ES1_", view, 0.5);
  LAUNCH(divide_view<double>, "_Z11divide_viewIdEv4ViewIT_ES1_", view, bug ? 7.0 : 0.5);
  LAUNCH(divide_view<double>, "_Z11divide_viewIdEv4ViewIT_ES1_", view, 0.5);
  EXPECT_EQ(sum_of(values), 0);
}

/// Without debug information, only the second launch shows what the view holds.
TWINS(NanThenScaled) {
  const Buffer<int> status(1);
  const Buffer<float> values(count);
  const Buffer<float> scaled(count);
  const View<float> view{{count}, status.data(), values.data()};
  LAUNCH(divide_view<float>, "_Z11divide_viewIfEv4ViewIT_ES1_", view, bug ? 7.F : 0.5F);
  scale(values.data(), scaled.data(), count, 2);
  EXPECT_EQ(sum_of(scaled), 0);
}

TWINS(NanInRows) {
  const Buffer<float> cells(count);
  Buffer<View<float>> rows(3);
  rows.upload({{{8}, nullptr, cells.data()},
               {{8}, nullptr, cells.data() + 8},
               {{8}, nullptr, cells.data() + 16}});
  const View<View<float>> table{{3}, nullptr, rows.data()};
  LAUNCH(divide_rows, "_Z11divide_rows4ViewIS_IfEEf", table, bug ? 25.F : 0.5F);
  EXPECT_EQ(sum_of(cells), 0);
}

TWINS(NanInMember) {
  const Buffer<Particle> particles(count);
  LAUNCH(move_particles, "_Z14move_particlesP8Particleif", particles.data(), count, 0.5F);
  LAUNCH(move_particles, "_Z14move_particlesP8Particleif", particles.data(), count,
         bug ? 9.F : 0.5F);
  float sum = 0;
  for (const Particle& particle : particles.download()) sum += particle.position[1];
  EXPECT_EQ(sum, 0);
}

/// The minimum starts from an infinity, which has nothing to do with the wrong factor.
TWINS(MeantInfinity) {
  const Buffer<float> values(count);
  const Buffer<float> least(1);
  fill(values.data(), count, 1);
  scale(values.data(), values.data(), count, bug ? 3 : 2);
  find_least(values.data(), least.data());
  EXPECT_TRUE(sum_of(least) + 1 == 3);
}

/// Launch 4 overflows, launch 5 passes the infinity on, and launch 6 multiplies it by `factor`.
float overflow_and_scale(bool overflows, float factor) {
  const Buffer<float> least(1);
  const Buffer<float> first(count);
  const Buffer<float> second(count);
  find_least(first.data(), least.data());
  fill(first.data() + 5, 1, 1e30F);
  scale(first.data(), first.data(), count, overflows ? 1e30F : 1);
  scale(first.data(), second.data(), count, 1);
  scale(second.data(), first.data(), count, factor);
  return sum_of(first);
}

TWINS(OverflowToNan) { EXPECT_EQ(overflow_and_scale(bug, 0), 0); }

TWINS(Overflow) { EXPECT_EQ(overflow_and_scale(bug, 1), 1e30F); }

/// Launch 1 poisons the output on purpose, and launch 3 makes a NaN of an infinity.
TEST(Poisoned, Bug) {
  const Buffer<float> in(count);
  const Buffer<float> out(count);
  fill(out.data(), count, NAN);
  fill(in.data() + 7, 1, INFINITY);
  scale(in.data(), out.data(), count, 0);
  EXPECT_EQ(out.download()[7], 0);
}

/// Launch 1 makes the NaN, and two more pass it on to the rejected element.
TEST(PassedOn, Bug) {
  const Buffer<float> first(count);
  const Buffer<float> second(count);
  const Buffer<float> third(count);
  fill(first.data() + 7, 1, NAN);
  scale(first.data(), second.data(), count, 2);
  scale(second.data(), third.data(), count, 2);
  EXPECT_EQ(third.download()[7], 0);
}

/// Its kernels touch little, but each can reach two buffers of 4 MiB.
TEST(ManyLaunches, Bug) {
  const Buffer<float> first(1 << 20);
  const Buffer<float> second(1 << 20);
  fill(first.data(), count, 1);
  for (int launch = 2; launch <= 25'000; ++launch) {
    const float factor = launch == 24'000 ? NAN : launch % 4 == 0 ? 2 : launch % 4 == 2 ? 0.5F : 1;
    const bool is_even = launch % 2 == 0;
    scale((is_even ? first : second).data(), (is_even ? second : first).data(), count, factor);
  }
  EXPECT_EQ(sum_of(second), count);
}

TEST(Arguments, OfEachKind) {
  const Buffer<float> out(count);
  const Options options{Rounding::down, true, -3, {0.5F, 2}};
  LAUNCH(take_options, "_Z12take_optionsPf7OptionsPKv", out.data() + 4, options,
         static_cast<const void*>(nullptr));
  EXPECT_EQ(sum_of(out), 0.5F);
}

#ifdef __CUDACC__
__global__ void divide_halves(cuda::std::span<__half2> pairs, float pole) {
  __half2& pair = pairs[threadIdx.x];
  pair.y = __half2float(pair.y) / (static_cast<float>(threadIdx.x) - pole);
}

TWINS(NanInSpan) {
  const Buffer<__half2> pairs(count);
  divide_halves<<<1, count>>>({pairs.data(), count}, bug ? 11 : 0.5F);
  float sum = 0;
  for (const __half2& pair : pairs.download()) sum += __half2float(pair.y);
  EXPECT_EQ(sum, 0);
}

template <class Body>
__global__ void for_each_thread(Body body) {
  body(threadIdx.x);
}

TWINS(NanInLambda) {
  const Buffer<float> values(count);
  float* data = values.data();
  const float pole = bug ? 13 : 0.5F;
  for_each_thread<<<1, count>>>(
      [=] __device__(unsigned i) { data[i] /= static_cast<float>(i) - pole; });
  EXPECT_EQ(sum_of(values), 0);
}
#endif

}  // namespace
