#include "harness/capture/attribution.hpp"

#include <array>
#include <atomic>

namespace gpuharness::capture::attribution {
namespace {

// On a cache line of its own: CUPTI's thread reads the others for every record.
struct alignas(64) Counter : std::atomic<std::uint32_t> {};
Counter newest{};
std::atomic<std::uint64_t> bare_launches{0};
std::atomic<journal::ScopeId> current{0};

/// The last call before each of the latest scopes. Older scopes are closed for good.
std::array<std::atomic<std::uint32_t>, 8> last_call_before{};

/// Marks on the latest calls; far more than CUPTI ever has undelivered. Untouched until one is
/// made.
std::array<std::atomic<std::uint8_t>, 1 << 22> marks{};
std::atomic<bool> any_marks{false};

std::atomic<bool> all_paused{false};
thread_local journal::ScopeId paused_in = 0;

/// True across the counter's wrap-around too.
bool later(std::uint32_t a, std::uint32_t b) { return static_cast<std::int32_t>(a - b) > 0; }

}  // namespace

void saw_call(std::uint32_t correlation) {
  // Half a turn ahead, because nested calls share a number and must not clear their own marks.
  if (any_marks.load(std::memory_order_relaxed))
    marks[(correlation + marks.size() / 2) % marks.size()] = 0;
  auto seen = newest.load(std::memory_order_relaxed);
  while (later(correlation, seen) &&
         !newest.compare_exchange_weak(seen, correlation, std::memory_order_relaxed)) {
  }
}

std::uint32_t newest_call() { return newest; }
void saw_launch() { ++bare_launches; }
std::uint64_t activity() { return bare_launches + newest; }

void hide(std::uint32_t correlation, Hidden what) {
  any_marks = true;
  marks[correlation % marks.size()] |= what;
}

bool is_hidden(std::uint32_t correlation, Hidden what) {
  return any_marks && correlation != 0 && (marks[correlation % marks.size()] & what) != 0;
}

void pause(bool all_threads) {
  paused_in = current;
  all_paused = all_threads;
}

void resume() {
  paused_in = 0;
  all_paused = false;
}

bool paused() {
  return all_paused.load(std::memory_order_relaxed) || (paused_in != 0 && paused_in == current);
}

void begin(journal::ScopeId scope) {
  all_paused = false;
  last_call_before[scope % last_call_before.size()] = newest.load();
  current = scope;
}

journal::ScopeId scope_of(std::uint32_t correlation) {
  const journal::ScopeId latest = current;
  if (correlation == 0) return latest;
  for (auto scope = latest; scope > 0 && latest - scope < last_call_before.size(); --scope) {
    if (later(correlation, last_call_before[scope % last_call_before.size()])) return scope;
  }
  return 0;
}

}  // namespace gpuharness::capture::attribution
