// Cases that fail after launches of templates, of library kernels and of clusters.
#include <gtest/gtest.h>

#include <utility>

// clang-tidy cannot read Thrust's device code.
#ifdef __NVCC__
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#endif

namespace {

template <class Element, class Indices>
__global__ void long_name_kernel(Element* /*unused*/, Indices /*unused*/) {}
__global__ void plain_kernel() {}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define IN_CLUSTERS_OF_FOUR __cluster_dims__(4, 1, 1)
#else
#define IN_CLUSTERS_OF_FOUR
#endif
__global__ void IN_CLUSTERS_OF_FOUR declared_cluster_kernel() {}

TEST(LaunchLists, FailsMidway) {
  for (int i = 0; i < 4000; ++i) {
    plain_kernel<<<1, 1>>>();  // the odd launches
    plain_kernel<<<2, 1>>>();  // the even launches
  }
  ADD_FAILURE() << "on purpose";
  for (int i = 8000; i < 25'000; ++i) plain_kernel<<<3, 1>>>();
  cudaDeviceSynchronize();
}

TEST(LaunchLists, LongNames) {
  const std::make_index_sequence<400> indices;
  long_name_kernel<<<1, 1>>>(static_cast<float*>(nullptr), indices);  // with floats
  long_name_kernel<<<1, 1>>>(static_cast<int*>(nullptr), indices);    // with ints
  cudaDeviceSynchronize();
  ADD_FAILURE() << "on purpose";
}

#ifdef __NVCC__
TEST(LaunchLists, Thrust) {
  thrust::device_vector<float> floats(1000);
  thrust::device_vector<int> ints(1000);                                 // the filling of ints
  thrust::inclusive_scan(floats.begin(), floats.end(), floats.begin());  // the scan of floats
  thrust::inclusive_scan(ints.begin(), ints.end(), ints.begin());        // the scan of ints
  ADD_FAILURE() << "on purpose";
}
#endif

TEST(LaunchLists, Clusters) {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(declared_cluster_kernel));
  if (attributes.ptxVersion < 90) GTEST_SKIP() << "clusters need code for sm_90";
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {2, 2, 1};
  const cudaLaunchConfig_t config{dim3(4, 4), dim3(32), 0, nullptr, &cluster, 1};
  EXPECT_EQ(cudaLaunchKernelEx(&config, plain_kernel), cudaSuccess);  // the asked cluster
  declared_cluster_kernel<<<8, 32>>>();
  plain_kernel<<<1, 1>>>();
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  ADD_FAILURE() << "on purpose";
}

}  // namespace
