#include "harness/instrument/store_watch.hpp"

#include <algorithm>
#include <limits>

#include "harness/intercept/driver.hpp"

namespace gpuharness::instrument {

StoreWatch::StoreWatch(bool for_graphs)
    : LaunchedKernels({Patcher::Site::global_access, "gpuharness_on_global_access"}, for_graphs) {}

void StoreWatch::watch(std::uint64_t address, std::uint64_t bytes) {
  const intercept::Driver& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  header_ = {address, address + bytes, 0, std::numeric_limits<std::uint64_t>::max(), 0};
  if (log_ == 0 && driver.call("cuMemAlloc_v2", &log_, sizeof(StoreLog)) != CUDA_SUCCESS) {
    lacks_memory_ = true;
    return;
  }
  driver.call("cuMemcpy", log_, &header_, sizeof header_);
  driver.synchronize_context();
  watch_with(log_);
}

SeenStores StoreWatch::take() {
  const intercept::Driver& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  driver.call("cuMemcpy", &header_, log_, sizeof header_);
  SeenStores seen{header_.count, {}, header_.untouched_begin, header_.untouched_end, end_launch()};
  if (seen.count == 0) return seen;
  seen.latest.resize(std::min<std::uint64_t>(seen.count, StoreLog::capacity));
  driver.call("cuMemcpy", seen.latest.data(), log_ + offsetof(StoreLog, latest),
              seen.latest.size() * sizeof(LoggedStore));
  const auto oldest = static_cast<std::ptrdiff_t>(seen.count % seen.latest.size());
  std::rotate(seen.latest.begin(), seen.latest.begin() + oldest, seen.latest.end());
  header_.count = 0;
  driver.call("cuMemcpy", log_, &header_, sizeof header_);
  driver.synchronize_context();
  return seen;
}

std::string StoreWatch::problem() {
  return lacks_memory_ ? "the device has no memory left for a log" : patcher().problem();
}

}  // namespace gpuharness::instrument
