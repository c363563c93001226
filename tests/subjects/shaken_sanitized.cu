// Errors that the tools of compute-sanitizer report.
#include <unistd.h>

#include <cstdlib>

#include "tests/subjects/hidden_bugs.cuh"

__global__ void write_each(int* data) { data[threadIdx.x] = 1; }  // line of write_each

__global__ void read_each(const int* in, int* out) {
  out[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];  // line of read_each
}

__global__ void swap_halves(int* out, int value, bool has_barrier) {
  __shared__ int slots[64];
  slots[threadIdx.x] = value;  // line of swap_halves's write
  if (has_barrier) __syncthreads();
  out[threadIdx.x] = slots[63 - threadIdx.x];  // line of swap_halves's read
}

__global__ void write_at(int* data, int index) { data[index] = 1; }  // line of write_at

namespace {

TWINS(SanitizedOverrun) {
  const Buffer<int> data(bug ? 16 : 32);
  write_each<<<1, 32>>>(data.data);
  write_each<<<1, 32>>>(data.data);
}

TEST(SanitizedSameLine, Bug) {
  const Buffer<int> data(31);
  write_each<<<1, 32>>>(data.data);
}

TWINS(SanitizedRace) {
  const Buffer<int> out(64);
  // racecheck passes over a store of the value that is there already.
  swap_halves<<<1, 64>>>(out.data, getpid(), !bug);
}

TWINS(SanitizedUnwritten) {
  const Buffer<int> in(1, !bug);
  const Buffer<int> out;
  read_each<<<1, 1>>>(in.data, out.data);
}

TEST(Flood, ReadsMuchUnwrittenMemory) {
  const Buffer<int> in(4096, false);
  const Buffer<int> out(256);
  read_each<<<16, 256>>>(in.data, out.data);
}

// The first kernel goes wrong only in a late launch, and the second in its first.
TEST(LongLoop, GoesWrongTwice) {
  const Buffer<int> data(16);
  for (int i = 0; i < 100; ++i) write_at<<<1, 1>>>(data.data, i == 50 ? 16 : 0);
  write_each<<<1, 17>>>(data.data);
}

TEST(Ending, Aborts) {
  const Buffer<int> data;
  std::abort();
}

TEST(Ending, FailsWithoutCuda) { FAIL(); }

TEST(Ending, PassesWithoutCuda) { EXPECT_GT(getpid(), 0); }

TEST(Ending, ExitsWithoutCuda) { std::exit(3); }

}  // namespace
