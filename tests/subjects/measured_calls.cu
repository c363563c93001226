// Two kernels that call one device function. With -G or -rdc, that function has code of its own.
#include "tests/subjects/hidden_bugs.cuh"

__device__ __noinline__ void add_to(int* out, int amount) {
  if (amount < 0) {
    atomicExch(out, 0);  // line of add_to's branch
  }
  out[threadIdx.x] += amount;  // line of add_to's end
}

__global__ void add_once(int* out, int amount) { add_to(out, amount); }

__global__ void add_twice(int* out, int amount) {
  add_to(out, amount);
  add_to(out, 2 * amount);
}

namespace {

TEST(Calls, One) {
  const Buffer<int> out(32);
  add_once<<<1, 32>>>(out.data, 1);
  EXPECT_EQ(out.at(31), 1);
}

TEST(Calls, Both) {
  const Buffer<int> out(32);
  add_once<<<1, 32>>>(out.data, 1);
  add_twice<<<1, 32>>>(out.data, 1);
  EXPECT_EQ(out.at(31), 4);
}

}  // namespace
