// The adapter for Google Benchmark. gpuharness_attach compiles it into the user's target, so that
// it sees the user's own copy of the library. That library has no listeners, so the linker's --wrap
// option leads the calls around each timed loop through the functions here. The source file that
// includes it defines GPUHARNESS_DEFAULTS first.
#pragma once

#include <benchmark/benchmark.h>
#include <gpuharness/adapter.h>

#include <gpuharness/detail/expose.hpp>
#include <string>
#include <vector>

namespace gpuharness {
namespace detail {

GPUHARNESS_EXPOSE(Arguments, benchmark::State, range_, std::vector<int64_t>);

/// The name that BenchmarkName::str(), below, composed last.
inline std::string& latest_name() {
  static auto* const name = new std::string;
  return *name;
}

/// State::name() exists from Benchmark 1.8 on. With an older version the second overload is chosen.
template <class State>
auto function_of(const State& state, int /*preferred*/) -> decltype(std::string(state.name())) {
  return state.name();
}
inline std::string function_of(const benchmark::State& /*state*/, long /*before 1.8*/) {
  return {};
}

/// State::skipped() exists from Benchmark 1.8 on. Before that, only an error could skip.
template <class State>
auto is_skipped(const State& state, int /*preferred*/) -> decltype(state.skipped()) {
  return state.skipped();
}
inline bool is_skipped(const benchmark::State& state, long /*before 1.8*/) {
  return state.error_occurred();
}

/// Describes a running benchmark to the library, and owns what the description points to.
class RunDescription {
 public:
  explicit RunDescription(const benchmark::State& state)
      : function_(function_of(state, 0)),
        arguments_(member<Arguments>(state).begin(), member<Arguments>(state).end()),
        run_{latest_name().c_str(), function_.c_str(),
             arguments_.data(),     static_cast<int>(arguments_.size()),
             state.threads(),       static_cast<long long>(state.max_iterations)} {}

  const gpuharness_benchmark_run* get() const { return &run_; }

 private:
  std::string function_;
  std::vector<long long> arguments_;
  gpuharness_benchmark_run run_;
};

// NOLINTBEGIN(bugprone-macro-parentheses,misc-definitions-in-headers)
// The real functions are weak, because each version of the library has only one of the two
// overloads of SkipWithError, and SkipWithMessage came with version 1.8.
#define GPUHARNESS_WRAP(name, symbol, ...)                                       \
  void real_##name(__VA_ARGS__) __asm__("__real_" symbol) __attribute__((weak)); \
  void name(__VA_ARGS__) __asm__("__wrap_" symbol) __attribute__((used));        \
  void name(__VA_ARGS__)

GPUHARNESS_WRAP(start_loop, "_ZN9benchmark5State16StartKeepRunningEv", benchmark::State* state) {
  // A benchmark that has skipped may still go on to its loop, which then has no iterations.
  if (!is_skipped(*state, 0)) gpuharness_before_loop(RunDescription(*state).get());
  real_start_loop(state);
}

GPUHARNESS_WRAP(finish_loop, "_ZN9benchmark5State17FinishKeepRunningEv", benchmark::State* state) {
  if (is_skipped(*state, 0)) return real_finish_loop(state);
  gpuharness_loop_done();
  real_finish_loop(state);
  // Every thread gives the same values, and a counter of the user's own by that name is kept.
  for (const gpuharness_counter* counter = gpuharness_after_loop(state->iterations());
       counter->name != nullptr; ++counter) {
    state->counters.emplace(counter->name,
                            benchmark::Counter(counter->value, benchmark::Counter::kAvgThreads));
  }
}

GPUHARNESS_WRAP(pause_timing, "_ZN9benchmark5State11PauseTimingEv", benchmark::State* state) {
  real_pause_timing(state);
  gpuharness_pause_loop();
}

GPUHARNESS_WRAP(resume_timing, "_ZN9benchmark5State12ResumeTimingEv", benchmark::State* state) {
  gpuharness_resume_loop();
  real_resume_timing(state);
}

GPUHARNESS_WRAP(skip_with_text, "_ZN9benchmark5State13SkipWithErrorEPKc", benchmark::State* state,
                const char* message) {
  real_skip_with_text(state, message);
  gpuharness_fail_benchmark(RunDescription(*state).get(), message);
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
  gpuharness_fail_benchmark(RunDescription(*state).get(), message.c_str());
}

GPUHARNESS_WRAP(skip_with_message, "_ZN9benchmark5State15SkipWithMessageERK" GPUHARNESS_STRING,
                benchmark::State* state, const std::string& message) {
  real_skip_with_message(state, message);
  gpuharness_skip_benchmark(RunDescription(*state).get());
}

__attribute__((constructor(101))) static void start_for_benchmark() {
  static const char* const defaults[] = {GPUHARNESS_DEFAULTS nullptr};
  const gpuharness_adapter adapter{GPUHARNESS_ADAPTER_VERSION, "benchmark",
                                   GPUHARNESS_UNIT_TIMED_LOOPS, defaults};
  gpuharness_start(&adapter);
}

}  // namespace detail
}  // namespace gpuharness

/// The library composes a benchmark's full name just before each run, and offers it nowhere else.
/// This definition takes the place of the library's in order to see that name, unless the library
/// was linked with -Bsymbolic. BenchmarkName consists only of strings, whose number varies by
/// version.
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
