// Races inside kernels that pass without GPUHARNESS_SHAKE=warps, because one side is always late.
#include "tests/subjects/hidden_bugs.cuh"
#include "tests/subjects/spin.cuh"

/// How late that side is. It is far more than two warps differ by themselves, and less than the
/// delays of shaking.
constexpr std::uint64_t head_start_ns = 3000;

/// Warp `writer` gives the other warp a value.
__global__ void pass_in_shared(int* out, unsigned writer, int value, bool has_barrier) {
  __shared__ volatile int slot;
  if (threadIdx.x == 32 * writer) slot = value;  // line of pass_in_shared's write
  if (has_barrier) __syncthreads();
  if (threadIdx.x != 32 * (1 - writer)) return;
  spin_for(head_start_ns);
  *out = slot;  // line of pass_in_shared's read
}

__global__ void reuse_shared(int* mistakes, bool has_second_barrier) {
  __shared__ volatile int slots[64];
  for (int round = 0; round < 4; ++round) {
    slots[threadIdx.x] = round;
    __syncthreads();
    if (slots[63 - threadIdx.x] != round) atomicAdd(mistakes, 1);
    if (has_second_barrier) __syncthreads();
    spin_for(head_start_ns);
  }
}

__global__ void pass_between_blocks(volatile int* data, unsigned first_block) {
  if (blockIdx.x + first_block == 0) {
    data[0] = 5;  // line of pass_between_blocks's write
  } else {
    spin_for(4 * head_start_ns);
    data[1] = data[0];  // line of pass_between_blocks's read
  }
}

__global__ void count_blocks(int* count, bool is_atomic) {
  spin_for(blockIdx.x * 6 * head_start_ns);
  if (is_atomic) {
    atomicAdd(count, 1);
    return;
  }
  const int before = *static_cast<volatile int*>(count);  // line of count_blocks's read
  *count = before + 1;                                    // line of count_blocks's write
}

namespace {

void pass_value(unsigned writer, bool bug) {
  static int value = 100;
  const Buffer<int> out;
  pass_in_shared<<<1, 64>>>(out.data, writer, ++value, !bug);
  EXPECT_EQ(out.at(), value);
}

TWINS(WarpsFirstWrites) { pass_value(0, bug); }
TWINS(WarpsLastWrites) { pass_value(1, bug); }

TWINS(WarpsSecondBarrier) {
  const Buffer<int> mistakes;
  reuse_shared<<<1, 64>>>(mistakes.data, !bug);
  EXPECT_EQ(mistakes.at(), 0);
}

TWINS(WarpsBetweenBlocks) {
  const Buffer<int> data;
  pass_between_blocks<<<bug ? 2 : 1, 1>>>(data.data, 0);
  if (!bug) pass_between_blocks<<<1, 1>>>(data.data, 1);
  EXPECT_EQ(data.at(1), 5);
}

TWINS(WarpsLostUpdate) {
  const Buffer<int> other;
  const Buffer<int> count;
  count_blocks<<<1, 1>>>(other.data, false);
  count_blocks<<<3, 1>>>(count.data, !bug);
  EXPECT_EQ(count.at(), 3);
}

// It fails in any case, which no disturbance may be blamed for.
TEST(Unrelated, Fails) {
  const Buffer<int> count;
  count_blocks<<<3, 1>>>(count.data, true);
  EXPECT_TRUE(count.at() == 4);
}

}  // namespace
