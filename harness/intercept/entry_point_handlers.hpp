#pragma once

#include <tuple>

#include "harness/intercept/process_state.hpp"

/// The functions that stand in for the driver's entry points in the table of entry_points.cpp. Each
/// turns its parameters into one of the structs of calls.hpp and hands that to the chain. It is
/// given the driver's own function, and whether the program called the "_ptsz" twin.
namespace gpuharness::intercept::handlers {

/// The driver's signatures have no room for a pointer of ours, so redirect_entry_points() sets
/// this.
inline ProcessState* process = nullptr;

template <class... Args>
CUstream stream_among(bool per_thread, Args... args) {
  return explicit_stream(std::get<CUstream>(std::tuple(args...)), per_thread);
}

template <class... Rest>
CUresult launch_kernel(CUresult (*original)(CUfunction, unsigned, unsigned, unsigned, unsigned,
                                            unsigned, unsigned, unsigned, CUstream, void**,
                                            Rest...),
                       bool per_thread, CUfunction function, unsigned gx, unsigned gy, unsigned gz,
                       unsigned bx, unsigned by, unsigned bz, unsigned shared_bytes,
                       CUstream stream, void** arguments, Rest... rest) {
  const LaunchCall call{.function = function,
                        .arguments = arguments,
                        .grid = {gx, gy, gz},
                        .block = {bx, by, bz},
                        .shared_bytes = shared_bytes,
                        .stream = explicit_stream(stream, per_thread)};
  return process->chain.launch(call, [&] {
    return original(function, gx, gy, gz, bx, by, bz, shared_bytes, stream, arguments, rest...);
  });
}

inline CUresult launch_with_config(CUresult (*original)(const CUlaunchConfig*, CUfunction, void**,
                                                        void**),
                                   bool per_thread, const CUlaunchConfig* config,
                                   CUfunction function, void** arguments, void** extra) {
  const CUlaunchConfig shape = config != nullptr ? *config : CUlaunchConfig{};
  const LaunchCall call{.function = function,
                        .arguments = arguments,
                        .grid = {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                        .block = {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                        .shared_bytes = shape.sharedMemBytes,
                        .stream = explicit_stream(shape.hStream, per_thread)};
  return process->chain.launch(call, [&] { return original(config, function, arguments, extra); });
}

inline CUresult launch_graph(CUresult (*original)(CUgraphExec, CUstream), bool per_thread,
                             CUgraphExec graph, CUstream stream) {
  return process->chain.launch({.is_graph = true, .stream = explicit_stream(stream, per_thread)},
                               [&] { return original(graph, stream); });
}

template <class... Args>
CUresult begin_capture(CUresult (*original)(Args...), bool /*per_thread*/, Args... args) {
  const CUresult result = original(args...);
  if (result == CUDA_SUCCESS) process->stream_captures.began();
  return result;
}

inline CUresult end_capture(CUresult (*original)(CUstream, CUgraph*), bool /*per_thread*/,
                            CUstream stream, CUgraph* graph) {
  const CUresult result = original(stream, graph);
  if (result == CUDA_SUCCESS) process->stream_captures.ended();
  return result;
}

template <journal::MemoryKind Kind, class... Flags>
CUresult allocate(CUresult (*original)(CUdeviceptr*, std::size_t, Flags...), bool /*per_thread*/,
                  CUdeviceptr* address, std::size_t bytes, Flags... flags) {
  return process->chain.allocate({address, bytes, Kind},
                                 [&] { return original(address, bytes, flags...); });
}

inline CUresult allocate_pitched(CUresult (*original)(CUdeviceptr*, std::size_t*, std::size_t,
                                                      std::size_t, unsigned),
                                 bool /*per_thread*/, CUdeviceptr* address, std::size_t* pitch,
                                 std::size_t width, std::size_t height, unsigned element_bytes) {
  AllocationCall call{address, width * height};
  return process->chain.allocate(call, [&] {
    const CUresult result = original(address, pitch, width, height, element_bytes);
    if (result == CUDA_SUCCESS) call.bytes = *pitch * height;
    return result;
  });
}

template <class... Rest>
CUresult allocate_in_stream(CUresult (*original)(CUdeviceptr*, std::size_t, Rest...),
                            bool per_thread, CUdeviceptr* address, std::size_t bytes,
                            Rest... rest) {
  return process->chain.allocate(
      {.address = address, .bytes = bytes, .stream = stream_among(per_thread, rest...)},
      [&] { return original(address, bytes, rest...); });
}

inline CUresult allocate_physical(CUresult (*original)(void*, std::size_t, const void*,
                                                       unsigned long long),
                                  bool /*per_thread*/, void* handle, std::size_t bytes,
                                  const void* properties, unsigned long long flags) {
  return process->chain.allocate({.bytes = bytes},
                                 [&] { return original(handle, bytes, properties, flags); });
}

template <class... Rest>
CUresult release(CUresult (*original)(CUdeviceptr, Rest...), bool /*per_thread*/,
                 CUdeviceptr address, Rest... rest) {
  return process->chain.release({address}, [&] { return original(address, rest...); });
}

template <class... Args>
CUresult copy(CUresult (*original)(Args...), bool per_thread, Args... args) {
  return process->chain.transfer({.stream = stream_among(per_thread, args...)},
                                 [&] { return original(args...); });
}

template <class... Args>
CUresult memset(CUresult (*original)(Args...), bool per_thread, Args... args) {
  return process->chain.transfer({.stream = stream_among(per_thread, args...), .is_memset = true},
                                 [&] { return original(args...); });
}

inline CUresult destroy_context(CUresult (*original)(CUcontext), bool /*per_thread*/,
                                CUcontext context) {
  return process->chain.destroy_context({context}, [&] { return original(context); });
}

}  // namespace gpuharness::intercept::handlers
