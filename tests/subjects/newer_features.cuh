// What the files of the program newer_features share.
#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

constexpr std::size_t mebibyte = 1 << 20;

void store_and_wait();
void store_later(int* data, cudaStream_t stream);

/// The program does not link the driver, so that it can be built without one.
template <class Function>
Function* driver_function(const char* symbol) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), symbol));
}

#define DRIVER(function, ...) \
  EXPECT_EQ(driver_function<decltype(function)>(SYMBOL_OF(function))(__VA_ARGS__), CUDA_SUCCESS)
#define SYMBOL_OF(function) #function

/// Every case may use this, so none has to allocate.
inline int* scratch() {
  static int* const data = [] {
    int* block = nullptr;
    cudaMalloc(&block, mebibyte);
    return block;
  }();
  return data;
}

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

/// Creates a context beside the primary one, and makes it current.
inline CUcontext new_context() {
  CUcontext context = nullptr;
  DRIVER(cuInit, 0);
  const auto create = driver_function<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2");
  EXPECT_EQ(create(&context, 0, 0), CUDA_SUCCESS);
  return context;
}

/// Ends the stream's capture.
inline cudaGraphExec_t instantiate_captured_graph(cudaStream_t stream, unsigned flags = 0) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  EXPECT_EQ(cudaGraphInstantiate(&executable, graph, flags), cudaSuccess);
  return executable;
}

/// Ends the stream's capture, and runs the graph once.
inline void run_captured_graph(cudaStream_t stream) {
  cudaGraphExec_t executable = instantiate_captured_graph(stream);
  EXPECT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
}
