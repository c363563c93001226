// Cases for `gpuharness triage --against`. They are linked once with planted bugs and once without.
#include <gtest/gtest.h>
#include <unistd.h>

#include <numeric>

#include "tests/subjects/either_machine.hpp"

extern const bool is_planted;

KERNEL count_up(int* out, int count) { FOR_EACH(i, count) out[i] = i; }

KERNEL triple(const int* in, int* out, int count, int spoiled) {
  FOR_EACH(i, count) out[i] = 3 * in[i] + (i == spoiled ? 1 : 0);  // store of triple
}

KERNEL count_wrong(const int* values, int* wrong, int count) {
  FOR_EACH(i, count) atomicAdd(wrong, values[i] != 3 * i ? 1 : 0);
}

KERNEL scale(float* out, int count, float factor) {
  FOR_EACH(i, count) out[i] = factor * static_cast<float>(i + 1);
}

KERNEL clamp(float* values, int count, float ceiling) {
  FOR_EACH(i, count) values[i] = values[i] < ceiling ? values[i] : ceiling;  // store of clamp
}

template <class T>
KERNEL add_up(const T* values, T* sum, int count) {
  FOR_EACH(i, count) atomicAdd(sum, values[i]);
}

// The process's id makes sure that the order differs from one run to the next.
KERNEL enqueue(int* queue, int* length, int count, int turn, int spoiled) {
  FOR_EACH(i, count) queue[(atomicAdd(length, 1) + turn) % count] = i == spoiled ? -5 : i;
}

KERNEL link_rows(int** rows, int* cells, int count) { FOR_EACH(i, count) rows[i] = cells + 8L * i; }

KERNEL fill_rows(int* const* rows, int count, int spoiled) {
  FOR_EACH(i, count) rows[i][1] = i == spoiled ? 9 : 1;  // store of fill_rows
}

KERNEL add_step(int* values, int count, int step) {
  FOR_EACH(i, count) values[i] += step;  // store of add_step
}

struct Body {
  int id;
  float mass;
};

KERNEL weigh(Body* bodies, int count, float factor, int spoiled) {
  FOR_EACH(i, count) bodies[i] = {i == spoiled ? -1 : i, factor * static_cast<float>(i + 1)};
}

namespace {

constexpr int size = 4096;
int spoil(int index) { return is_planted ? index : -1; }

template <class T>
T sum_of(const Memory<T>& values, int count) {
  const auto sum = zeros<T>(1);
  LAUNCH(add_up<T>, count, values.data(), sum.data(), count);
  return sum.download()[0];
}

void expect_tripled(const Memory<int>& values) {
  const auto wrong = zeros<int>(1);
  LAUNCH(count_wrong, size, values.data(), wrong.data(), size);
  EXPECT_EQ(wrong.download()[0], 0);
}

TEST(Builds, ComparisonKernel) {
  const auto in = zeros<int>(size), out = zeros<int>(size);
  LAUNCH(count_up, size, in.data(), size);
  LAUNCH(triple, size, in.data(), out.data(), size, spoil(1031));
  expect_tripled(out);
}

TEST(Builds, SumAfterRounding) {
  const auto values = zeros<float>(1000);
  LAUNCH(scale, 1000, values.data(), 1000, is_planted ? 0.5000001F : 0.5F);
  LAUNCH(clamp, 1000, values.data(), 1000, is_planted ? 400.25F : 1000.0F);
  EXPECT_NEAR(sum_of(values, 1000), 250250, 10);
}

TEST(Builds, SkippedTail) {
  const auto in = zeros<int>(size), out = zeros<int>(size);
  LAUNCH(count_up, size, in.data(), size);
  LAUNCH(triple, size, in.data(), out.data(), is_planted ? 4000 : size, -1);
  expect_tripled(out);
}

TEST(Builds, VaryingOrderFirst) {
  const auto queue = zeros<int>(size), length = zeros<int>(1);
  LAUNCH(enqueue, size, queue.data(), length.data(), size, getpid(), -1);
  LAUNCH(add_step, 1, length.data(), 1, is_planted ? 2 : 1);
  EXPECT_EQ(sum_of(length, 1), size + 1);
}

TEST(Builds, WrongValueInVaryingOrder) {
  const auto queue = zeros<int>(size), length = zeros<int>(1);
  LAUNCH(enqueue, size, queue.data(), length.data(), size, getpid(), spoil(77));
  EXPECT_EQ(sum_of(queue, size), size * (size - 1) / 2);
}

// The planted build also makes one more allocation, which shifts the numbers of the others.
TEST(Builds, Pointers) {
  if (is_planted) zeros<int>(1);
  const auto cells = zeros<int>(800);
  const auto rows = zeros<int*>(100);
  LAUNCH(link_rows, 100, rows.data(), cells.data(), 100);
  LAUNCH(fill_rows, 100, rows.data(), 100, spoil(50));
  EXPECT_EQ(sum_of(cells, 800), 100);
}

TEST(Builds, WrongUpload) {
  std::vector<int> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  numbers[12] += is_planted ? 100 : 0;
  const Memory<int> in(numbers);
  const auto out = zeros<int>(size);
  LAUNCH(triple, size, in.data(), out.data(), size, -1);
  expect_tripled(out);
}

TEST(Builds, OneOfSeveralLaunchesIsMissing) {
  const auto first = zeros<int>(size), second = zeros<int>(size);
  if (!is_planted) LAUNCH(count_up, 10, first.data(), 10);
  LAUNCH(count_up, size, second.data(), size);
  EXPECT_EQ(sum_of(first, 10), 45);
}

TEST(Builds, MissingLaunch) {
  const auto in = zeros<int>(size), out = zeros<int>(size);
  if (!is_planted) LAUNCH(count_up, size, in.data(), size);
  LAUNCH(triple, size, in.data(), out.data(), size, -1);
  expect_tripled(out);
}

void add_steps(int launches, int count, int spoiled_launch) {
  const auto values = zeros<int>(count);
  for (int launch = 1; launch <= launches; ++launch) {
    LAUNCH(add_step, count, values.data(), count, launch == spoiled_launch ? 2 : 1);
  }
  EXPECT_EQ(sum_of(values, 1), launches);
}

TEST(Builds, ManyLaunches) { add_steps(25000, 16, spoil(17001)); }
TEST(Builds, MuchOutput) { add_steps(30, 65536, spoil(27)); }

TEST(Builds, HostOnly) {
  const auto values = zeros<int>(size);
  LAUNCH(count_up, size, values.data(), size);
  EXPECT_FALSE(is_planted);
}

TEST(Builds, FailsInBoth) { FAIL(); }
TEST(Builds, PassesInBoth) { EXPECT_EQ(sum_of(zeros<int>(8), 8), 0); }

#ifdef ON_GPU
TEST(Builds, Structs) {
  const auto bodies = zeros<Body>(size);
  LAUNCH(weigh, size, bodies.data(), size, is_planted ? 0.5000001F : 0.5F, spoil(900));
  EXPECT_EQ(bodies.download()[900].id, 900);
}

TEST(Builds, GraphIntoPinnedMemory) {
  int *in = nullptr, *out = nullptr;
  cudaMallocManaged(&in, size * sizeof(int));
  cudaMallocHost(&out, size * sizeof(int));
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  LAUNCH(count_up, size, in, size);
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  triple<<<size / 256, 256, 0, cudaStreamPerThread>>>(in, out, size, spoil(300));
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, cudaStreamPerThread);
  cudaDeviceSynchronize();
  EXPECT_EQ(std::accumulate(out, out + size, 0), 3 * size * (size - 1) / 2);
}
#endif

}  // namespace
