#pragma once

#include <cuda.h>

#include <algorithm>
#include <array>
#include <string>

/// How one entry point of the CUDA driver is made to lead to a function of the harness.
/// entry_points.cpp says which entry points those are.
namespace gpuharness::intercept {

/// Makes every caller of the driver's `symbol` reach `replacement`, including the callers that ask
/// cuGetProcAddress. The driver's own function is stored in `original`. It does nothing if the
/// driver lacks the symbol or `original` is already set. Throws std::runtime_error.
void replace_entry_point(const std::string& symbol, void** original, void* replacement);

/// A string literal that can be a template argument.
template <std::size_t Size>
struct SymbolName {
  constexpr SymbolName(const char (&literal)[Size]) { std::copy_n(literal, Size, text.begin()); }
  std::array<char, Size> text{};
};

/// Redirects `Symbol`, and its "_ptsz" or "_ptds" twin for the per-thread default stream if there
/// is one, to `Handler(original, per_thread, arguments...)`. A C function has no room for extra
/// state, so each symbol needs a function and a variable of its own, which this template generates.
template <SymbolName Symbol, auto Handler>
struct Redirection;

template <SymbolName Symbol, class... Args,
          CUresult (*Handler)(CUresult (*)(Args...), bool, Args...)>
struct Redirection<Symbol, Handler> {
  static void install() {
    install_variant<false>("");
    install_variant<true>("_ptsz");
    install_variant<true>("_ptds");
  }

 private:
  static inline std::array<void*, 2> originals{};

  template <bool PerThread>
  static CUresult replacement(Args... args) {
    return Handler(reinterpret_cast<CUresult (*)(Args...)>(originals[PerThread]), PerThread,
                   args...);
  }

  template <bool PerThread>
  static void install_variant(const char* suffix) {
    CUresult (*const function)(Args...) = &replacement<PerThread>;
    replace_entry_point(std::string(Symbol.text.data()) + suffix, &originals[PerThread],
                        reinterpret_cast<void*>(function));
  }
};

}  // namespace gpuharness::intercept
