#pragma once

#include <cuda.h>

namespace gpuharness::capture {

/// Replaces the driver's `symbol` for all callers, including those that ask cuGetProcAddress, and
/// stores the driver's own function in `original`. Passes over a symbol that the driver lacks.
/// Throws std::runtime_error.
void replace_entry_point(const char* symbol, void** original, void* replacement);

/// Wraps an entry point and its twin for the per-thread default stream in
/// `Handler(original, per_thread, arguments...)`.
template <auto Handler>
struct Wrapped;

template <class... Args, CUresult (*Handler)(CUresult (*)(Args...), bool, Args...)>
struct Wrapped<Handler> {
  static void install(const char* symbol, const char* per_thread_symbol = nullptr) {
    Variant<false>::install(symbol);
    if (per_thread_symbol != nullptr) Variant<true>::install(per_thread_symbol);
  }

 private:
  template <bool PerThread>
  struct Variant {
    static inline CUresult (*original)(Args...) = nullptr;
    static CUresult call(Args... args) { return Handler(original, PerThread, args...); }
    static void install(const char* symbol) {
      replace_entry_point(symbol, reinterpret_cast<void**>(&original),
                          reinterpret_cast<void*>(&call));
    }
  };
};

}  // namespace gpuharness::capture
