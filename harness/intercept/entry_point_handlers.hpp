#pragma once

#include <algorithm>
#include <tuple>

#include "harness/intercept/cluster_size.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/process_state.hpp"

/// The functions that stand in for the driver's entry points in the table of entry_points.cpp. Each
/// turns its parameters into one of the structs of calls.hpp and hands that to the chain. It is
/// given the driver's own function, and whether the program called the "_ptsz" twin.
namespace gpuharness::intercept::handlers {

/// The driver's signatures have no room for a pointer of ours, so redirect_entry_points() sets
/// this.
inline ProcessState* process = nullptr;

/// Stands for the driver when the chain is told of something that has already happened.
inline constexpr auto already_done = [] { return CUDA_SUCCESS; };

template <class... Args>
CUstream stream_among(bool per_thread, Args... args) {
  return explicit_stream(std::get<CUstream>(std::tuple(args...)), per_thread);
}

/// `rest` is the `extra` parameter, which only the cooperative launch lacks.
template <class... Rest>
CUresult launch_kernel(CUresult (*original)(CUfunction, unsigned, unsigned, unsigned, unsigned,
                                            unsigned, unsigned, unsigned, CUstream, void**,
                                            Rest...),
                       bool per_thread, CUfunction function, unsigned gx, unsigned gy, unsigned gz,
                       unsigned bx, unsigned by, unsigned bz, unsigned shared_bytes,
                       CUstream stream, void** arguments, Rest... rest) {
  const LaunchCall call{.function = function,
                        .known = process->kernel_handles.find(function),
                        .arguments = arguments,
                        .extra = std::get<0>(std::tuple(rest..., nullptr)),
                        .grid = {gx, gy, gz},
                        .block = {bx, by, bz},
                        .shared_bytes = shared_bytes,
                        .stream = explicit_stream(stream, per_thread),
                        .is_cooperative = sizeof...(rest) == 0};
  return process->chain.launch(call, [&] {
    return original(function, gx, gy, gz, bx, by, bz, shared_bytes, stream, arguments, rest...);
  });
}

inline bool is_dependent_launch(const CUlaunchConfig& config) {
  return config.attrs != nullptr &&
         std::any_of(config.attrs, config.attrs + config.numAttrs, [](const auto& attribute) {
           return attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
                  attribute.value.programmaticStreamSerializationAllowed != 0;
         });
}

inline CUresult launch_with_config(CUresult (*original)(const CUlaunchConfig*, CUfunction, void**,
                                                        void**),
                                   bool per_thread, const CUlaunchConfig* config,
                                   CUfunction function, void** arguments, void** extra) {
  const CUlaunchConfig shape = config != nullptr ? *config : CUlaunchConfig{};
  const LaunchCall call{.function = function,
                        .known = process->kernel_handles.find(function),
                        .arguments = arguments,
                        .extra = extra,
                        .grid = {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                        .block = {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                        .cluster = cluster_size_in(shape),
                        .shared_bytes = shape.sharedMemBytes,
                        .stream = explicit_stream(shape.hStream, per_thread),
                        .is_dependent = is_dependent_launch(shape),
                        .attributes = {shape.attrs, shape.attrs != nullptr ? shape.numAttrs : 0}};
  return process->chain.launch(call, [&] { return original(config, function, arguments, extra); });
}

inline CUresult launch_graph(CUresult (*original)(CUgraphExec, CUstream), bool per_thread,
                             CUgraphExec graph, CUstream stream) {
  const LaunchCall call{
      .is_graph = true, .graph = graph, .stream = explicit_stream(stream, per_thread)};
  const CUresult result = process->chain.launch(call, [&] { return original(graph, stream); });
  if (result != CUDA_SUCCESS || process->chain.is_bypassed()) return result;
  for (auto [address, bytes] : process->graph_memory.launched(graph)) {
    if (bytes == 0) {
      process->chain.release({.address = address, .is_addressable = false}, already_done);
    } else {
      process->chain.allocate({.address = &address, .bytes = bytes, .is_addressable = false},
                              already_done);
    }
  }
  return result;
}

template <class... Args>
CUresult reserve(CUresult (*original)(Args...), bool /*per_thread*/, Args... args) {
  return process->chain.reserve({}, [&] { return original(args...); });
}

/// With lazy loading, asking for a kernel may load its code.
template <bool IsKernel>
CUresult get_kernel(CUresult (*original)(void**, void*, const char*), bool /*per_thread*/,
                    void** kernel, void* module, const char* symbol) {
  const CUresult result = reserve(original, false, kernel, module, symbol);
  if (result == CUDA_SUCCESS && !process->chain.is_bypassed())
    process->kernel_handles.add(*kernel, {IsKernel, symbol});
  return result;
}

inline CUresult get_function_of_kernel(CUresult (*original)(void**, void*), bool /*per_thread*/,
                                       void** function, void* kernel) {
  const CUresult result = reserve(original, false, function, kernel);
  if (result == CUDA_SUCCESS && !process->chain.is_bypassed())
    process->kernel_handles.add(*function, {false, process->kernel_handles.find(kernel).symbol});
  return result;
}

template <class... Args>
CUresult begin_capture(CUresult (*original)(Args...), bool per_thread, Args... args) {
  process->chain.tell(&Interceptor::prepare_capture);
  const CUresult result = original(args...);
  if (result == CUDA_SUCCESS) process->stream_captures.began(stream_among(per_thread, args...));
  return result;
}

inline CUresult end_capture(CUresult (*original)(CUstream, CUgraph*), bool per_thread,
                            CUstream stream, CUgraph* graph) {
  const CUresult result = original(stream, graph);
  process->stream_captures.may_have_ended(explicit_stream(stream, per_thread));
  return result;
}

inline CUresult destroy_stream(CUresult (*original)(CUstream), bool /*per_thread*/,
                               CUstream stream) {
  if (!process->chain.is_bypassed()) process->contexts.remove_stream(stream);
  process->chain.tell(&Interceptor::forget_stream, stream);
  return original(stream);
}

inline CUresult upload_graph(CUresult (*original)(CUgraphExec, CUstream), bool /*per_thread*/,
                             CUgraphExec graph, CUstream stream) {
  return process->chain.upload_graph({graph}, [&] { return original(graph, stream); });
}

inline CUresult unload_code(CUresult (*original)(void*), bool /*per_thread*/, void* handle) {
  process->chain.tell(&Interceptor::note_unloading);
  return original(handle);
}

inline CUresult wait_for_stream(CUresult (*original)(CUstream), bool per_thread, CUstream stream) {
  return process->chain.wait({explicit_stream(stream, per_thread)},
                             [&] { return original(stream); });
}

inline CUresult wait_for_event(CUresult (*original)(CUevent), bool /*per_thread*/, CUevent event) {
  return process->chain.wait({.event = event}, [&] { return original(event); });
}

template <class... Context>
CUresult wait_for_context(CUresult (*original)(Context...), bool /*per_thread*/,
                          Context... context) {
  return process->chain.wait({}, [&] { return original(context...); });
}

template <journal::MemoryKind Kind, class... Flags>
CUresult allocate(CUresult (*original)(CUdeviceptr*, std::size_t, Flags...), bool /*per_thread*/,
                  CUdeviceptr* address, std::size_t bytes, Flags... flags) {
  const AllocationCall call{address, bytes, Kind};
  return process->chain.allocate(call,
                                 [&] { return original(address, bytes + call.padding, flags...); });
}

inline CUresult allocate_pitched(CUresult (*original)(CUdeviceptr*, std::size_t*, std::size_t,
                                                      std::size_t, unsigned),
                                 bool /*per_thread*/, CUdeviceptr* address, std::size_t* pitch,
                                 std::size_t width, std::size_t height, unsigned element_bytes) {
  AllocationCall call{.address = address, .bytes = width * height, .is_pitched = true};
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
  const AllocationCall call{
      .address = address, .bytes = bytes, .stream = stream_among(per_thread, rest...)};
  return process->chain.allocate(call,
                                 [&] { return original(address, bytes + call.padding, rest...); });
}

template <bool IsForPinned>
CUresult release(CUresult (*original)(CUdeviceptr), bool /*per_thread*/, CUdeviceptr address) {
  return process->chain.release({.address = address, .is_for_pinned = IsForPinned},
                                [&] { return original(address); });
}

inline CUresult release_in_stream(CUresult (*original)(CUdeviceptr, CUstream), bool per_thread,
                                  CUdeviceptr address, CUstream stream) {
  return process->chain.release({address, explicit_stream(stream, per_thread)},
                                [&] { return original(address, stream); });
}

/// `context` is null if the call will destroy nothing.
inline CUresult end_context(CUcontext context, Next driver) {
  if (context == nullptr || process->chain.is_bypassed()) return driver();
  process->check_before_end_of(context);
  process->contexts.remove(context);
  return process->chain.destroy_context({context}, driver);
}

inline CUresult destroy_context(CUresult (*original)(CUcontext), bool /*per_thread*/,
                                CUcontext context) {
  return end_context(context, [&] { return original(context); });
}

inline CUresult destroy_green_context(CUresult (*original)(void*), bool /*per_thread*/,
                                      void* green) {
  CUcontext context = nullptr;
  {
    const InternalCalls internal;
    Driver::installed().call("cuCtxFromGreenCtx", &context, green);
  }
  return end_context(context, [&] { return original(green); });
}

inline CUresult reset_device(CUresult (*original)(CUdevice), bool /*per_thread*/, CUdevice device) {
  return end_context(Driver::installed().active_primary_context(device),
                     [&] { return original(device); });
}

}  // namespace gpuharness::intercept::handlers
