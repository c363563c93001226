#include "harness/capture/attribution.hpp"

#include <array>
#include <atomic>

namespace gpuharness::capture::attribution {
namespace {

std::atomic<std::uint32_t> newest{0};
std::atomic<trace::ScopeId> current{0};

/// The last call before each of the latest scopes. Older scopes are closed for good.
std::array<std::atomic<std::uint32_t>, 8> last_call_before{};

/// True across the counter's wrap-around too.
bool later(std::uint32_t a, std::uint32_t b) { return static_cast<std::int32_t>(a - b) > 0; }

}  // namespace

void saw_call(std::uint32_t correlation) {
  auto seen = newest.load(std::memory_order_relaxed);
  while (later(correlation, seen) &&
         !newest.compare_exchange_weak(seen, correlation, std::memory_order_relaxed)) {
  }
}

std::uint32_t newest_call() { return newest; }

void begin(trace::ScopeId scope) {
  last_call_before[scope % last_call_before.size()] = newest.load();
  current = scope;
}

trace::ScopeId scope_of(std::uint32_t correlation) {
  const trace::ScopeId latest = current;
  if (correlation == 0) return latest;
  for (auto scope = latest; scope > 0 && latest - scope < last_call_before.size(); --scope) {
    if (later(correlation, last_call_before[scope % last_call_before.size()])) return scope;
  }
  return 0;
}

}  // namespace gpuharness::capture::attribution
