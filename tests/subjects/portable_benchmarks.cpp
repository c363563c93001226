// Benchmarks for the end-to-end tests, on a real GPU and on the stand-in. Some fail on purpose.
#include <benchmark/benchmark.h>
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

#include "tests/subjects/device.hpp"

namespace {

using benchmark::State;

void two_marks() {
  device::mark(1);
  device::mark(2);
  device::wait();
}

void Plain(State& state) {
  device::slow();
  while (state.KeepRunning()) two_marks();
  device::slow();
}
BENCHMARK(Plain);
BENCHMARK(Plain)->UseRealTime();

void Args(State& state) {
  for (auto _ : state) {
    for (int i = 0; i < state.range(0); ++i) device::mark(i);
    device::wait();
  }
}
BENCHMARK(Args)->ArgName("n")->Arg(0)->Arg(3);

void Paused(State& state) {
  for (auto _ : state) {
    state.PauseTiming();
    device::mark(9);
    state.ResumeTiming();
    two_marks();
  }
}
BENCHMARK(Paused)->Iterations(20)->Threads(1)->Threads(3);

void Batch(State& state) {
  while (state.KeepRunningBatch(4)) two_marks();
}
BENCHMARK(Batch)->Repetitions(2);

struct Fixture : benchmark::Fixture {
  void SetUp(State& /*state*/) override { device::mark(7); }
};
BENCHMARK_F(Fixture, Body)(State& state) {
  for (auto _ : state) two_marks();
}

void Own(State& state) {
  state.counters["kernels"] = 77;
  for (auto _ : state) {
    two_marks();
    state.SetIterationTime(0.25);
  }
  std::ifstream maps("/proc/self/maps");
  bool cupti = false;
  for (std::string line; std::getline(maps, line);)
    cupti |= line.find("cupti") != std::string::npos;
  state.counters["cupti"] = cupti ? 1 : 0;
}
BENCHMARK(Own)->UseManualTime();

enum class Mishap { before, inside, after, fault, fault_before, hang, goes_on };

void Bad(State& state, Mishap mishap) {
  if (mishap == Mishap::before) return state.SkipWithError("before the loop");
  if (mishap == Mishap::goes_on) state.SkipWithError("without returning");
  if (mishap == Mishap::fault_before) device::fault();
  for (auto _ : state) {
    device::mark(81);
    if (mishap == Mishap::fault) device::fault();
    if (mishap == Mishap::hang) device::spin();
    if (mishap != Mishap::inside) continue;
    state.SkipWithError("inside the loop");
    break;
  }
  if (mishap == Mishap::after) state.SkipWithError("after the loop");
}
BENCHMARK_CAPTURE(Bad, before, Mishap::before);
BENCHMARK_CAPTURE(Bad, inside, Mishap::inside);
BENCHMARK_CAPTURE(Bad, after, Mishap::after);
BENCHMARK_CAPTURE(Bad, goes_on, Mishap::goes_on);
BENCHMARK_CAPTURE(Bad, fault, Mishap::fault);
BENCHMARK_CAPTURE(Bad, fault_before, Mishap::fault_before);
BENCHMARK_CAPTURE(Bad, hang, Mishap::hang);

void Last(State& state) {
  for (auto _ : state) two_marks();
}
BENCHMARK(Last);

/// A loop that Google Benchmark calibrates writes megabytes to the journal, which a busy disk can
/// hold up for seconds. This one is short enough to stand beside a short hang deadline.
void Brief(State& state) {
  for (auto _ : state) two_marks();
}
BENCHMARK(Brief)->Iterations(10);

/// With SUBJECT_SWEEP there are that many rows for each of two layouts. The second row crashes.
const bool has_sweep = [] {
  const char* rows = std::getenv("SUBJECT_SWEEP");
  for (int row = 0; rows != nullptr && row < std::atoi(rows); ++row) {
    for (const char* layout : {"rows", "columns"}) {
      const std::string name = "Sweep<a_type_with_a_long_name, another_type_with_a_long_name>/" +
                               std::to_string(row) + "/" + layout;
      const auto body = [row](State& state) {
        for (auto _ : state) {
          if (row == 1) std::abort();
        }
      };
      benchmark::RegisterBenchmark(name.c_str(), body)->Iterations(1);
    }
  }
  return rows != nullptr;
}();

/// With SUBJECT_CRASH_IN there are three more rows, and the program prints a line of its own. The
/// variable names the row whose set-up crashes. With "timing", Row/b crashes in the timing pass,
/// and with "exit" its set-up exits with 0.
const bool has_rows = [] {
  const char* place = std::getenv("SUBJECT_CRASH_IN");
  if (place == nullptr) return false;
  std::puts("a line that is no benchmark");
  for (const std::string name : {"Row/a", "Row/b", "Row/c"}) {
    const auto body = [name, place = std::string(place)](State& state) {
      if (place == name) std::abort();
      if (place == "exit" && name == "Row/b") std::exit(0);
      const char* profile = std::getenv("GPUHARNESS_PROFILE");
      const bool is_timing_pass = profile != nullptr && std::string(profile) == "off";
      for (auto _ : state) {
        if (place == "timing" && name == "Row/b" && is_timing_pass) std::abort();
      }
    };
    benchmark::RegisterBenchmark(name.c_str(), body);
  }
  return true;
}();

/// If Open MPI is preloaded, the program joins the job as its main() would, even to list its rows.
const bool is_in_mpi_job = [] {
  const auto init = reinterpret_cast<int (*)(int*, char***)>(dlsym(RTLD_DEFAULT, "MPI_Init"));
  if (init == nullptr || init(nullptr, nullptr) != 0) return false;
  std::atexit([] { reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPI_Finalize"))(); });
  return true;
}();

}  // namespace
