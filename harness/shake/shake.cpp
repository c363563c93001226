#include "harness/shake/shake.hpp"

#include <cstdlib>
#include <mutex>
#include <random>
#include <thread>

#include "common/journal/writer.hpp"
#include "harness/intercept/allocations.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/entry_points.hpp"
#include "harness/intercept/graph_capture.hpp"
#include "harness/intercept/interposer.hpp"

namespace gpuharness::capture::shake {
namespace {

constexpr std::uint64_t shortest_delay_ns = 4'000'000;
constexpr std::uint64_t certain_delays = 32;  // In a case. Later ones grow ever rarer.

/// Delaying each stream at random would put a consumer before its producer only half the time. So
/// one stream lags, the first to be given work, and the others run ahead of it. After further
/// changes of stream another may take over, which tries the dependencies further down a chain.
class Scheduler {
 public:
  void reseed(std::uint64_t seed) {
    const std::lock_guard lock(mutex_);
    random_.seed(seed);
    turn_ = {};
  }

  /// When the stream should go on; 0 for at once.
  std::uint64_t hold_until(CUstream stream, bool is_fill) {
    const std::lock_guard lock(mutex_);
    const std::uint64_t chance = random_();  // One draw for each operation, whatever the timing.
    const std::uint64_t now = os::now_ns();
    const bool switched = std::exchange(turn_.previous, stream) != stream;
    if (now < turn_.until) {
      if (stream == turn_.lagging) turn_.only_fills = turn_.only_fills && is_fill;
      if (stream == turn_.lagging || !switched) return 0;
      const int percent = turn_.only_fills ? 50 : turn_.switches > 0 ? 30 : 0;
      ++turn_.switches;
      if (static_cast<int>(chance % 100) >= percent) return 0;
    } else {
      turn_.switches = 0;
    }
    if (++turn_.occasions > certain_delays && (chance >> 8) % turn_.occasions >= certain_delays / 4)
      return 0;
    turn_.lagging = stream;
    turn_.only_fills = is_fill;
    return turn_.until =
               std::max(now, turn_.until) + shortest_delay_ns + (chance >> 32) % shortest_delay_ns;
  }

 private:
  struct Turn {
    CUstream lagging = nullptr;
    CUstream previous = nullptr;
    std::uint64_t until = 0;
    std::uint64_t occasions = 0;
    int switches = 0;
    bool only_fills = false;
  };

  std::mutex mutex_;
  std::mt19937_64 random_;
  Turn turn_;
};

Scheduler* scheduler = nullptr;
std::uint64_t run_seed = 0;

void sleep_until(void* time) {
  const auto left = static_cast<std::int64_t>(reinterpret_cast<std::uint64_t>(time) - os::now_ns());
  std::this_thread::sleep_for(std::chrono::nanoseconds(left));
}

void delay(CUstream stream, bool is_fill) {
  if (const auto until = scheduler->hold_until(stream, is_fill)) {
    Driver::get()->call("cuLaunchHostFunc", stream, &sleep_until, until);
  }
}

/// For calls whose arguments are all integers or pointers, with the stream last.
template <int Id, bool IsFill, class... Args>
CUresult delayed(CUresult (*original)(Args...), bool per_thread, Args... args) {
  CUstream stream =
      graph_capture::explicit_stream(std::get<CUstream>(std::tuple(args...)), per_thread);
  if (journal::is_open() && !OwnCalls::active() && !graph_capture::includes(stream)) {
    const OwnCalls own;
    delay(stream, IsFill);
  }
  return original(args...);
}

template <int Id, bool IsFill, class... Before>
void wrap_transfer(const std::string& symbol) {
  Wrapped<&delayed<Id, IsFill, Before..., CUstream>>::install(symbol.c_str(),
                                                              (symbol + "_ptsz").c_str());
}

void shake_streams() {
  // Loading a kernel on first use waits for the device, and with it for the delay.
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
  scheduler = new Scheduler;
  prepare_launches([](void* stream) { delay(static_cast<CUstream>(stream), false); });
  using Word = std::uintptr_t;
  wrap_transfer<0, false, Word, Word, Word>("cuMemcpyAsync");
  wrap_transfer<1, false, Word, Word, Word>("cuMemcpyHtoDAsync_v2");
  wrap_transfer<2, false, Word, Word, Word>("cuMemcpyDtoHAsync_v2");
  wrap_transfer<3, false, Word, Word, Word>("cuMemcpyDtoDAsync_v2");
  wrap_transfer<4, false, Word>("cuMemcpy2DAsync_v2");
  wrap_transfer<5, false, Word>("cuMemcpy3DAsync_v2");
  wrap_transfer<6, false, Word, Word, Word, Word, Word>("cuMemcpyPeerAsync");
  wrap_transfer<7, true, Word, Word, Word>("cuMemsetD8Async");
  wrap_transfer<8, true, Word, Word, Word>("cuMemsetD32Async");
}

}  // namespace

void start(const settings::Settings& settings) {
  run_seed = settings.seed.value_or(0);
  if (settings.shake_streams) shake_streams();
  if (settings.shake_memory) allocations::poison();
}

void begin_case(const std::string& name) {
  if (scheduler != nullptr)
    scheduler->reseed(run_seed * 0x9e3779b97f4a7c15 + os::stable_hash(name));
}

}  // namespace gpuharness::capture::shake
