#pragma once

#include "harness/intercept/copy_regions.hpp"
#include "harness/intercept/memory_handlers.hpp"

/// The handlers for copies and memsets, and for the variables that they may name. The trailing
/// `Stream` of each is CUstream for an asynchronous entry point, and nothing for a blocking one.
namespace gpuharness::intercept::handlers {

template <class... Stream>
CUresult pass_copy(CopyCall call, Next driver, bool per_thread, Stream... stream) {
  call.stream = explicit_stream(CUstream{stream...}, per_thread);
  const TransferCall transfer{.stream = call.stream,
                              .is_memset = call.from.bytes() == 0,
                              .is_blocking = sizeof...(Stream) == 0,
                              .to = call.to.start,
                              .from = call.from.start,
                              .bytes = call.to.bytes(),
                              .is_pitched = call.to.rows * call.to.slices > 1};
  return process->chain.transfer(transfer, [&] { return process->chain.copy(call, driver); });
}

/// For the asynchronous copies whose memory no interceptor looks at.
template <class... Args>
CUresult other_transfer(CUresult (*original)(Args...), bool per_thread, Args... args) {
  return process->chain.transfer({stream_among(per_thread, args...)},
                                 [&] { return original(args...); });
}

template <class... Stream>
CUresult copy(CUresult (*original)(CUdeviceptr, CUdeviceptr, std::size_t, Stream...),
              bool per_thread, CUdeviceptr to, CUdeviceptr from, std::size_t bytes,
              Stream... stream) {
  return pass_copy(
      {{to, bytes}, {from, bytes}}, [&] { return original(to, from, bytes, stream...); },
      per_thread, stream...);
}

template <class... Stream>
CUresult copy_peer(CUresult (*original)(CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, std::size_t,
                                        Stream...),
                   bool per_thread, CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                   CUcontext from_context, std::size_t bytes, Stream... stream) {
  return pass_copy(
      {{to, bytes}, {from, bytes}},
      [&] { return original(to, to_context, from, from_context, bytes, stream...); }, per_thread,
      stream...);
}

template <class Shape, class... Stream>
CUresult copy_pitched(CUresult (*original)(const Shape*, Stream...), bool per_thread,
                      const Shape* shape, Stream... stream) {
  return pass_copy(
      regions_of(value_or_empty(shape)), [&] { return original(shape, stream...); }, per_thread,
      stream...);
}

/// The driver runs the whole batch within the first CopyCall.
template <class... Rest>
CUresult copy_batch(CUresult (*original)(CUdeviceptr*, CUdeviceptr*, std::size_t*, std::size_t,
                                         Rest...),
                    bool per_thread, CUdeviceptr* to, CUdeviceptr* from, std::size_t* bytes,
                    std::size_t count, Rest... rest) {
  const auto driver = [&] { return original(to, from, bytes, count, rest...); };
  if (to == nullptr || from == nullptr || bytes == nullptr || count == 0) return driver();
  CUstream stream = stream_among(per_thread, rest...);
  return process->chain.transfer({stream}, [&] {
    CUresult result = CUDA_SUCCESS;
    for (std::size_t i = 0; i < count && result == CUDA_SUCCESS; ++i) {
      const CopyCall call{{to[i], bytes[i]}, {from[i], bytes[i]}, stream};
      result = process->chain.copy(call, i == 0 ? Next(driver) : Next(already_done));
    }
    return result;
  });
}

template <class Unit, class... Stream>
CUresult memset(CUresult (*original)(CUdeviceptr, Unit, std::size_t, Stream...), bool per_thread,
                CUdeviceptr to, Unit value, std::size_t count, Stream... stream) {
  return pass_copy(
      {{to, count * sizeof(Unit)}}, [&] { return original(to, value, count, stream...); },
      per_thread, stream...);
}

template <class Unit, class... Stream>
CUresult memset_pitched(CUresult (*original)(CUdeviceptr, std::size_t, Unit, std::size_t,
                                             std::size_t, Stream...),
                        bool per_thread, CUdeviceptr to, std::size_t pitch, Unit value,
                        std::size_t width, std::size_t rows, Stream... stream) {
  return pass_copy(
      {{to, width * sizeof(Unit), rows, pitch}},
      [&] { return original(to, pitch, value, width, rows, stream...); }, per_thread, stream...);
}

inline CUresult get_variable(CUresult (*original)(CUdeviceptr*, std::size_t*, void*, const char*),
                             bool /*per_thread*/, CUdeviceptr* address, std::size_t* bytes,
                             void* module, const char* symbol) {
  const CUresult result = original(address, bytes, module, symbol);
  FoundVariable found{symbol};
  // The program may have asked for only one of the two.
  if (result == CUDA_SUCCESS && original(&found.address, &found.bytes, module, symbol) == result)
    process->chain.tell(&Interceptor::note_variable, found);
  return result;
}

}  // namespace gpuharness::intercept::handlers
