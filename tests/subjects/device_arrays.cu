// Cases that use the matchers for device arrays. Those of the suite Wrong fail.
#include <cmath>
#include <gpuharness/device_array.hpp>
#include <list>

#include "tests/subjects/either_machine.hpp"

#ifdef ON_GPU
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "tests/subjects/spin.cuh"
#endif

KERNEL multiples(int* out, int count, int spoiled) {
  FOR_EACH(i, count) out[i] = 3 * i + (i == spoiled ? 1 : 0);  // store of multiples
}

namespace {

using gpuharness::ArrayEq;
using gpuharness::ArrayNear;
using gpuharness::DeviceArray;
using testing::Not;

TEST(Right, AgainstTheHostAndTheDevice) {
  const auto out = zeros<int>(4);
  const Memory<double> reference({0, 3, 6, 9});
  const DeviceArray array(out.data(), 4);
  EXPECT_THAT(array, ArrayEq(std::vector<bool>(4)));
  LAUNCH(multiples, 4, out.data(), 4, -1);
  EXPECT_THAT(array, ArrayEq({0, 3, 6, 9}));
  EXPECT_THAT(array, ArrayEq(std::list<unsigned char>{0, 3, 6, 9}));
  EXPECT_THAT(array, ArrayEq(DeviceArray(reference.data(), 4)));
  EXPECT_THAT(array, Not(ArrayEq({0, 3, 6, 8})));
  EXPECT_THAT(array, Not(ArrayEq({0, 3, 6})));
  EXPECT_THAT(array, ArrayNear({0.1, 3.0, 6.0, 9.9}, 0.1, 0.1));
  EXPECT_THAT(DeviceArray(out.data(), 0), ArrayEq(std::vector<int>()));
}

TEST(Wrong, OneElement) {
  const auto out = zeros<int>(4096), reference = zeros<int>(4096);
  LAUNCH(multiples, 4096, reference.data(), 4096, -1);
  LAUNCH(multiples, 4096, out.data(), 4096, 1031);
  EXPECT_THAT(DeviceArray(out.data(), 4096), ArrayEq(DeviceArray(reference.data(), 4096)));
}

TEST(Wrong, Size) {
  const auto out = zeros<float>(3);
  EXPECT_THAT(DeviceArray(out.data(), 3), ArrayNear({0.0F, 0.0F}, 1e-3));
}

TEST(Wrong, NullEvenUnderNot) {
  EXPECT_THAT(DeviceArray(static_cast<int*>(nullptr), 1), Not(ArrayEq({1})));
}

TEST(Wrong, Tolerance) { EXPECT_THAT(DeviceArray(zeros<int>(1).data(), 1), ArrayNear({0}, NAN)); }

#ifdef ON_GPU
__global__ void store_late(float* out) {
  spin_for(20'000'000);
  *out = 1.5F;
}

TEST(Right, Halves) {
  const Memory<__half> halves({__half(0.1F), __half(-2.0F), __half(NAN)});
  const Memory<__nv_bfloat16> brains(
      {__nv_bfloat16(0.1F), __nv_bfloat16(-2.0F), __nv_bfloat16(NAN)});
  EXPECT_THAT(DeviceArray(halves.data(), 3), ArrayNear({0.1F, -2.0F, NAN}, 1e-4));
  EXPECT_THAT(DeviceArray(halves.data(), 3), ArrayEq(halves.download()));
  EXPECT_THAT(DeviceArray(brains.data(), 3), ArrayNear(DeviceArray(halves.data(), 3), 0, 0.01));
}

TEST(Right, EveryKindOfMemoryAfterAnotherStream) {
  float *pinned = nullptr, *managed = nullptr, *pooled = nullptr;
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMallocHost(&pinned, sizeof(float));
  cudaMallocManaged(&managed, sizeof(float));
  cudaMallocAsync(&pooled, sizeof(float), stream);
  for (float* out : {pinned, managed, pooled}) {
    store_late<<<1, 1, 0, stream>>>(out);
    EXPECT_THAT(DeviceArray(out, 1), ArrayEq({1.5F}));
  }
}

TEST(Wrong, Freed) {
  const int* freed = zeros<int>(1).data();
  EXPECT_THAT(DeviceArray(freed, 1), ArrayEq({0}));
}
#endif

}  // namespace
