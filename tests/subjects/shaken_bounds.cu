// Overruns and uses after free that pass without GPUHARNESS_SHAKE=bounds.
#include <vector>

#include "tests/subjects/hidden_bugs.cuh"

__global__ void fill_up_to(int* data, int last) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i <= last) data[i] = i;  // line of fill_up_to
}

__global__ void store_at(int* data, int index) { data[index] = 7; }  // line of store_at

__global__ void load_from(const int* data, int index, int* out) {
  *out = data[index];  // line of load_from
}

namespace {

/// Fills `count` elements, and one more for the bug.
void fill_all(int* data, int count, bool bug, cudaStream_t stream = nullptr) {
  fill_up_to<<<count / 100 + 1, 100, 0, stream>>>(data, bug ? count : count - 1);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
}

TWINS(BoundsPage) {
  int* data = nullptr;
  cudaMalloc(&data, 192 * sizeof(int));  // line of BoundsPage
  store_at<<<1, 1>>>(data, 0);
  fill_all(data, 192, bug);
  cudaFree(data);
}

TWINS(BoundsSlack) {
  int* data = nullptr;
  cudaMalloc(&data, 250 * sizeof(int));  // line of BoundsSlack
  fill_all(data, 250, bug);
  cudaFree(data);
}

TWINS(BoundsFar) {
  const Buffer<int> data(64);
  store_at<<<1, 1>>>(data.data, bug ? 100'064 : 63);
}

TWINS(BoundsBefore) {
  const Buffer<int> earlier;
  const Buffer<int> data;
  store_at<<<1, 1>>>(data.data, bug ? -1 : 0);
}

TWINS(BoundsRead) {
  const Buffer<int> data(64);
  const Buffer<int> out;
  load_from<<<1, 1>>>(data.data, bug ? 64 : 63, out.data);
}

// Only the pattern's value can show a read that stays within the alignment.
TWINS(BoundsReadsSlack) {
  const Buffer<int> data(10);
  const Buffer<int> out;
  load_from<<<1, 1>>>(data.data, bug ? 10 : 9, out.data);
  EXPECT_GE(out.at(), 0);
}

TWINS(BoundsNeverFreed) {
  static int* data = nullptr;
  cudaMalloc(&data, 10 * sizeof(int));
  fill_all(data, 10, bug);
}

TWINS(BoundsFreed) {
  const Buffer<int> out;
  int* data = nullptr;
  cudaMalloc(&data, 64);
  if (bug) cudaFree(data);  // line of BoundsFreed
  load_from<<<1, 1>>>(data, 2, out.data);
  if (!bug) cudaFree(data);
}

TWINS(BoundsPitched) {
  int* data = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&data, &pitch, 100, 3);
  fill_all(data, static_cast<int>(3 * pitch / sizeof(int)), bug);
  cudaFree(data);
}

TWINS(BoundsInStream) {
  const Stream stream;
  int* data = nullptr;
  cudaMallocAsync(&data, 128 * sizeof(int), stream);
  fill_all(data, 128, bug, stream);
  cudaFreeAsync(data, stream);
}

TWINS(BoundsFreedInStream) {
  const Buffer<int> out;
  const Stream stream;
  cudaMemPoolProps properties{cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice, 0}};
  cudaMemPool_t pool = nullptr;
  cudaMemPoolCreate(&pool, &properties);
  int* kept = nullptr;
  int* data = nullptr;
  cudaMallocFromPoolAsync(&kept, 64, pool, stream);
  cudaMallocFromPoolAsync(&data, 64, pool, stream);
  store_at<<<1, 1, 0, stream>>>(data, 0);
  if (bug) cudaFreeAsync(data, stream);
  load_from<<<1, 1, 0, stream>>>(data, 0, out.data);
  if (!bug) cudaFreeAsync(data, stream);
  cudaFreeAsync(kept, stream);
  EXPECT_EQ(out.at(), 7);
  cudaMemPoolDestroy(pool);
}

TWINS(BoundsManaged) {
  int* data = nullptr;
  cudaMallocManaged(&data, 64 * sizeof(int));
  fill_all(data, 64, bug);
  cudaFree(data);
}

TWINS(BoundsPinnedByHost) {
  const Buffer<int> other;
  int* data = nullptr;
  cudaMallocHost(&data, 64 * sizeof(int));
  store_at<<<1, 1>>>(other.data, 0);
  data[bug ? 64 : 63] = 1;
  cudaFreeHost(data);
}

TWINS(BoundsPinnedFreed) {
  int* kept = nullptr;
  int* data = nullptr;
  cudaMallocHost(&kept, 64);
  cudaMallocHost(&data, 64);
  if (bug) cudaFreeHost(data);
  store_at<<<1, 1>>>(data, 3);
  if (!bug) cudaFreeHost(data);
  cudaFreeHost(kept);
}

TWINS(BoundsCopy) {
  const Buffer<int> data(10);
  std::vector<int> host(11);
  cudaMemcpy(host.data(), data.data, bug ? 44 : 40, cudaMemcpyDeviceToHost);  // line of BoundsCopy
  cudaGetLastError();
}

TWINS(RefusedLaunch) {
  const Buffer<int> data;
  store_at<<<1, bug ? 2048 : 1024>>>(data.data, 0);  // line of RefusedLaunch
  cudaGetLastError();
}

// The overrun comes long after the loop has stopped getting guard pages.
TWINS(BoundsLateInALoop) {
  for (int round = 0; round < 200; ++round) {
    int* data = nullptr;
    cudaMalloc(&data, 64 * sizeof(int));
    fill_all(data, 64, bug && round == 150);
    cudaFree(data);
  }
}

// More small allocations than a small GPUHARNESS_GUARD_MB has pages for.
TWINS(ManyAllocations) {
  std::vector<int*> all(100);
  for (int*& each : all) cudaMalloc(&each, 64 * sizeof(int));
  fill_all(all.back(), 64, bug);
  for (int* each : all) cudaFree(each);
}

}  // namespace
