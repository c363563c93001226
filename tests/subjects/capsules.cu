// Each case makes one kind of launch that a capsule must hold, or must refuse.
#include <cooperative_groups.h>
#include <cuda.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <array>
#include <numeric>
#include <vector>

namespace {

constexpr int count = 250;

template <class T>
T* upload(const std::vector<T>& values) {
  T* copy = nullptr;
  cudaMalloc(&copy, values.size() * sizeof(T));
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyDefault);
  return copy;
}

int* ramp(int first = 0, int size = count) {
  std::vector<int> values(size);
  std::iota(values.begin(), values.end(), first);
  return upload(values);
}

int at(const int* values, int index) {
  int value = 0;
  cudaMemcpy(&value, values + index, sizeof value, cudaMemcpyDefault);
  return value;
}

template <class... Args>
CUresult driver_call(const char* name, Args... args) {
  void* function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  return reinterpret_cast<CUresult (*)(Args...)>(function)(args...);
}

}  // namespace

__global__ void add(int* out, const int* in, int amount) {
  out[threadIdx.x] += in[threadIdx.x] + amount;  // the store of add
}

TEST(Holds, LaunchAmongOthers) {
  int* out = ramp();
  const int* in = ramp(1000);
  upload(std::vector<char>(4099, 's'));  // No launch can reach this one.
  for (int amount = 1; amount <= 3; ++amount) add<<<1, count>>>(out, in, amount);
  EXPECT_EQ(at(out, 1), 1 + 3 * 1001 + 6);
}

struct Node {
  const Node* next;
  const int* values;
};

__global__ void sum_list(Node head, int* end) {
  for (const Node* node = &head; node != nullptr; node = node->next)
    *(end - 1 - threadIdx.x) += node->values[threadIdx.x];
}

TEST(Holds, NestedAndEndPointers) {
  Node head{nullptr, ramp()};
  for (int i = 0; i < 4; ++i) head = {upload(std::vector{head}), ramp()};
  int* out = ramp(0, 256);
  ramp();  // This one begins where `out` ends.
  sum_list<<<1, count>>>(head, out + 256);
  EXPECT_EQ(at(out, 254), 254 + 5);
}

__constant__ int factor;
__device__ int table[count];
__device__ int* chosen;
__managed__ int launches_so_far;

__global__ void use_variables(const int* also_table, int** where) {
  chosen[threadIdx.x] = factor * table[threadIdx.x] + also_table[1] + launches_so_far;
  table[threadIdx.x] += threadIdx.x == 1 ? 0 : 1;
  *where = table + 3;
}

TEST(Holds, Variables) {
  const int seven = 7;
  int* out = ramp();
  void* address = nullptr;
  cudaGetSymbolAddress(&address, table);
  cudaMemcpy(address, ramp(10), sizeof table, cudaMemcpyDefault);
  cudaMemcpyToSymbol(factor, &seven, sizeof seven);
  cudaMemcpyToSymbol(chosen, &out, sizeof(int*));
  launches_so_far = 100;
  use_variables<<<1, count>>>(static_cast<int*>(address), upload(std::vector<int*>(1)));
  EXPECT_EQ(at(out, 2), 7 * 12 + 11 + 100);
}

__device__ __attribute__((noinline)) int twice(int value) { return 2 * value; }
__device__ int (*operation)(int) = twice;

__global__ void call_through_pointer(int* out) { out[threadIdx.x] = operation(out[threadIdx.x]); }

TEST(Holds, FunctionPointer) {
  int* out = ramp();
  call_through_pointer<<<1, count>>>(out);
  EXPECT_EQ(at(out, 3), 6);
}

TEST(Holds, OtherKindsOfMemory) {
  int* managed = nullptr;
  int* pinned = nullptr;
  int* pooled = nullptr;
  alignas(4096) static std::array<int, 1024> registered;
  cudaMallocManaged(&managed, count * sizeof(int));
  cudaMallocHost(&pinned, count * sizeof(int));
  cudaMallocAsync(&pooled, count * sizeof(int), nullptr);
  cudaMemsetAsync(pooled, 0, count * sizeof(int));
  cudaHostRegister(registered.data(), sizeof registered, cudaHostRegisterMapped);
  int* mapped = nullptr;
  cudaHostGetDevicePointer(&mapped, registered.data(), 0);
  std::iota(managed, managed + count, 0);
  std::iota(pinned, pinned + count, 10);
  registered.fill(100);
  add<<<1, count>>>(managed, pinned, 0);
  add<<<1, count>>>(pooled, managed, 0);
  add<<<1, count>>>(pooled, mapped, 0);
  EXPECT_EQ(at(pooled, 1), 112);
}

TEST(Holds, BufferAcrossMappings) {
  constexpr std::size_t page = 2 << 20;
  int* out = ramp();
  const CUmemLocation location{CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, {}, location};
  const CUmemAccessDesc access{location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  int* start = nullptr;
  driver_call("cuMemAddressReserve", &start, 4 * page, 0UL, 0UL, 0UL);
  for (std::size_t i = 0; i < 2; ++i) {
    CUmemGenericAllocationHandle memory = 0;
    driver_call("cuMemCreate", &memory, page, &properties, 0UL);
    driver_call("cuMemMap", start + i * page / sizeof(int), page, 0UL, memory, 0UL);
  }
  ASSERT_EQ(driver_call("cuMemSetAccess", start, 2 * page, &access, 1UL), CUDA_SUCCESS);
  cudaMemset(start, 1, 2 * page);
  add<<<1, count>>>(out, start + page / sizeof(int) - 10, 0);
  EXPECT_EQ(at(out, 20), 20 + 0x01010101);
}

__global__ void use_grid_and_shared(int* out, int words) {
  extern __shared__ int shared[];
  shared[words - 1] = out[blockIdx.x];
  cooperative_groups::this_grid().sync();
  out[1 - blockIdx.x] = shared[words - 1];
}

__global__ void store_cluster_size(int* out) {
#if __CUDA_ARCH__ >= 900
  *out = static_cast<int>(cooperative_groups::this_cluster().num_blocks());
#endif
}

TEST(Holds, Attributes) {
  int* out = ramp(5);
  int words = 15'000;
  const int bytes = words * static_cast<int>(sizeof(int));
  cudaFuncSetAttribute(use_grid_and_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  std::array<void*, 2> arguments{&out, &words};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(use_grid_and_shared), 2, 1, arguments.data(),
                              bytes);
  EXPECT_EQ(at(out, 0), 6);

  int has_clusters = 0;
  cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0);
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{4, 1, 0, nullptr, &cluster, has_clusters != 0 ? 1U : 0U};
  EXPECT_EQ(cudaLaunchKernelEx(&config, store_cluster_size, out), cudaSuccess);
}

TEST(Holds, CompiledAtRunTimeWithOneName) {
  int* out = ramp();
  std::array<CUfunction, 2> kernels{};
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const std::string ptx =
        ".version 6.0\n.target sm_50\n.address_size 64\n"
        ".visible .entry store(.param .u64 out) { .reg .u64 to; ld.param.u64 to, [out];"
        "st.global.u32 [to], " +
        std::to_string(40 + i) + "; ret; }";
    CUmodule module = nullptr;
    ASSERT_EQ(driver_call("cuModuleLoadData", &module, ptx.c_str()), CUDA_SUCCESS);
    driver_call("cuModuleGetFunction", &kernels.at(i), module, "store");
  }
  std::size_t bytes = sizeof(int*);
  std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, &out, CU_LAUNCH_PARAM_BUFFER_SIZE,
                             &bytes, CU_LAUNCH_PARAM_END};
  driver_call("cuLaunchKernel", kernels[0], 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra.data());
  EXPECT_EQ(at(out, 0), 40);
}

TEST(Holds, MemoryAfterAReset) {
  for (int i = 0; i < 8; ++i) ramp();
  cudaDeviceReset();
  int* out = ramp(0, 10 * count);
  add<<<1, count>>>(out, out + 5 * count, 0);
  EXPECT_EQ(at(out, 1), 2 + 5 * count);
}

__global__ void add_from_one(int* out, const int* in) { out[threadIdx.x] += in[threadIdx.x + 1]; }

TEST(Holds, PointerIndexedFromOne) {
  int* out = ramp();
  const int* in = ramp(50);
  add_from_one<<<1, count>>>(out, in - 1);
  EXPECT_EQ(at(out, 1), 52);
}

__global__ void copy_hidden(std::uintptr_t to, std::uintptr_t from, int* out) {
  *reinterpret_cast<int*>(~to) = 5;       // NOLINT(performance-no-int-to-ptr)
  *out = *reinterpret_cast<int*>(~from);  // NOLINT(performance-no-int-to-ptr)
}

TEST(Lacks, MemoryBesideItsOwn) {
  const auto hidden = ~reinterpret_cast<std::uintptr_t>(ramp());
  int* out = ramp();
  copy_hidden<<<1, 1>>>(hidden, hidden, out);
  copy_hidden<<<1, 1>>>(hidden, hidden - 8, out);
  EXPECT_EQ(at(out, 0), 2);
}

__global__ void store_time(long long* out) { *out = clock64(); }

TEST(Varies, WithTheClock) {
  store_time<<<1, 1>>>(upload(std::vector<long long>(1)));
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

__device__ __attribute__((noinline)) int fetch(cudaTextureObject_t texture) {
  return tex1Dfetch<int>(texture, 3);
}

__global__ void read_texture(int* out, cudaTextureObject_t texture) { *out = fetch(texture); }

TEST(Refused, Texture) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {ramp(), cudaCreateChannelDesc<int>(), count * sizeof(int)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  int* out = ramp();
  read_texture<<<1, 1>>>(out, texture);
  EXPECT_EQ(at(out, 0), 3);
}

__global__ void ignore_input(int* out, const int* /*in*/) { *out = 1; }

TEST(Refused, HostPointer) {
  const std::vector<int> host(count);
  ignore_input<<<1, 1>>>(ramp(), host.data());
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

TEST(Refused, TooLarge) {
  int* large = nullptr;
  ASSERT_EQ(cudaMalloc(&large, 1100 << 20), cudaSuccess);
  ignore_input<<<1, 1>>>(large, nullptr);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

TEST(Refused, Graph) {
  int* out = ramp();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  ignore_input<<<1, 1, 0, cudaStreamPerThread>>>(out, nullptr);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, nullptr);
  EXPECT_EQ(at(out, 0), 1);
}

__global__ void follow_hidden_pointer(std::uintptr_t inverted) {
  *reinterpret_cast<int*>(~inverted) = 1;  // NOLINT(performance-no-int-to-ptr)
}

TEST(Refused, HiddenPointer) {
  int* out = ramp();
  follow_hidden_pointer<<<1, 1>>>(~reinterpret_cast<std::uintptr_t>(out));
  EXPECT_EQ(at(out, 0), 1);
}

TEST(Fails, OnAWrongValue) {
  int* out = ramp();
  add<<<1, count>>>(out, ramp(), 1234);
  add<<<1, count>>>(ramp(), out, 0);
  EXPECT_EQ(at(out, 77), 0);
}

__global__ void read_far_away(int* out, std::size_t index) {
  out[0] = out[index];  // the far read
}

TEST(Fails, OnAFault) {
  int* out = ramp();
  add<<<1, count>>>(out, out, 0);
  read_far_away<<<1, 1>>>(out, std::size_t{1} << 44);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

__global__ void wait_for_flag(const volatile int* flag) {
  constexpr long long limit = 40'000'000'000;
  for (const long long start = clock64(); *flag == 0 && clock64() - start < limit;) continue;
}

TEST(Hangs, OnAFlag) {
  wait_for_flag<<<1, 1>>>(ramp());
  cudaDeviceSynchronize();
}
