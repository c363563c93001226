// gpuharness_attach compiles this once into the user's target, against the user's Google Benchmark.
// That has no listeners, so the linker's --wrap leads the calls around the timed loop through here.
// The source defines GPUHARNESS_DEFAULTS first.
#pragma once

#include <benchmark/benchmark.h>

#include <gpuharness/detail/expose.hpp>
#include <gpuharness/detail/runtime.hpp>
#include <string>
#include <vector>

namespace gpuharness {
namespace detail {

GPUHARNESS_EXPOSE(Arguments, benchmark::State, range_, std::vector<int64_t>);

inline std::string& latest_name() {
  static auto* const name = new std::string;
  return *name;
}

template <class State>
auto function_of(const State& state, int /*preferred*/) -> decltype(std::string(state.name())) {
  return state.name();
}
inline std::string function_of(const benchmark::State& /*state*/, long /*before 1.8*/) {
  return {};
}

class Described {
 public:
  explicit Described(const benchmark::State& state)
      : function_(function_of(state, 0)),
        arguments_(member<Arguments>(state).begin(), member<Arguments>(state).end()),
        run_{latest_name().c_str(), function_.c_str(),
             arguments_.data(),     static_cast<int>(arguments_.size()),
             state.threads(),       static_cast<long long>(state.max_iterations)} {}

  const BenchmarkRun& run() const { return run_; }

 private:
  std::string function_;
  std::vector<long long> arguments_;
  BenchmarkRun run_;
};

// NOLINTBEGIN(bugprone-macro-parentheses,misc-definitions-in-headers)
// Weak, because each version of the library has only one of the two SkipWithError.
#define GPUHARNESS_WRAP(name, symbol, ...)                                       \
  void real_##name(__VA_ARGS__) __asm__("__real_" symbol) __attribute__((weak)); \
  void name(__VA_ARGS__) __asm__("__wrap_" symbol) __attribute__((used));        \
  void name(__VA_ARGS__)

GPUHARNESS_WRAP(start_loop, "_ZN9benchmark5State16StartKeepRunningEv", benchmark::State* state) {
  before_loop(Described(*state).run());
  real_start_loop(state);
}

GPUHARNESS_WRAP(finish_loop, "_ZN9benchmark5State17FinishKeepRunningEv", benchmark::State* state) {
  loop_done();
  real_finish_loop(state);
  // Every thread gives the same values, and a counter of the user's own by that name is kept.
  for (const Counter* counter = after_loop(state->iterations()); counter->name != nullptr;
       ++counter) {
    state->counters.emplace(counter->name,
                            benchmark::Counter(counter->value, benchmark::Counter::kAvgThreads));
  }
}

GPUHARNESS_WRAP(pause_timing, "_ZN9benchmark5State11PauseTimingEv", benchmark::State* state) {
  real_pause_timing(state);
  pause_loop();
}

GPUHARNESS_WRAP(resume_timing, "_ZN9benchmark5State12ResumeTimingEv", benchmark::State* state) {
  resume_loop();
  real_resume_timing(state);
}

GPUHARNESS_WRAP(skip_with_text, "_ZN9benchmark5State13SkipWithErrorEPKc", benchmark::State* state,
                const char* message) {
  real_skip_with_text(state, message);
  fail_benchmark(Described(*state).run(), message);
}

#if defined(_LIBCPP_VERSION)
#define GPUHARNESS_STRING "NSt3__112basic_stringIcNS1_11char_traitsIcEENS1_9allocatorIcEEEE"
#elif _GLIBCXX_USE_CXX11_ABI
#define GPUHARNESS_STRING "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#else
#define GPUHARNESS_STRING "Ss"
#endif

GPUHARNESS_WRAP(skip_with_string, "_ZN9benchmark5State13SkipWithErrorERK" GPUHARNESS_STRING,
                benchmark::State* state, const std::string& message) {
  real_skip_with_string(state, message);
  fail_benchmark(Described(*state).run(), message.c_str());
}

__attribute__((constructor(101))) static void start_for_benchmark() {
  static const char* const defaults[] = {GPUHARNESS_DEFAULTS nullptr};
  start(Framework::benchmark, defaults);
}

}  // namespace detail
}  // namespace gpuharness

/// The runner asks for a benchmark's full name just before each run, and nothing else gives it.
/// This takes the place of the library's definition, unless that was linked with -Bsymbolic. The
/// struct is a row of strings, to which versions have added.
__attribute__((weak, used, visibility("default"))) std::string benchmark::BenchmarkName::str()
    const {
  static_assert(sizeof(BenchmarkName) % sizeof(std::string) == 0, "not a row of strings");
  const auto* parts = reinterpret_cast<const std::string*>(this);
  std::string name;
  for (std::size_t i = 0; i < sizeof(BenchmarkName) / sizeof(std::string); ++i) {
    if (!parts[i].empty()) name += (name.empty() ? "" : "/") + parts[i];
  }
  return gpuharness::detail::latest_name() = name;
}
// NOLINTEND(bugprone-macro-parentheses,misc-definitions-in-headers)
