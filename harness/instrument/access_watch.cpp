#include "harness/instrument/access_watch.hpp"

#include <algorithm>
#include <utility>

#include "harness/intercept/driver.hpp"

namespace gpuharness::instrument {
namespace {

constexpr Patcher::Hook access_hook{Patcher::Site::global_access, "gpuharness_check_access"};

}  // namespace

AccessWatch::AccessWatch() : LaunchedKernels(access_hook, false) {}

void AccessWatch::watch(const intercept::LaunchCall& launch, std::vector<AddressRange> forbidden,
                        bool only_writes) {
  const intercept::Driver& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  prepare(launch);
  for (const auto& module :
       launch.is_graph ? patcher().modules() : std::vector<Patcher::Module>{}) {
    if (!module.is_harness_own) patch(module.handle);
  }

  std::sort(forbidden.begin(), forbidden.end(),
            [](const AddressRange& a, const AddressRange& b) { return a.begin < b.begin; });
  const std::uint64_t table_bytes = forbidden.size() * sizeof(AddressRange);
  const std::uint64_t context = driver.current_context_id();
  if (std::exchange(memory_context_, context) != context ||
      memory_bytes_ < sizeof(AccessLog) + table_bytes) {
    // The old memory is left alone, because its context may have ended.
    memory_bytes_ = sizeof(AccessLog) + 2 * table_bytes;
    if (driver.call("cuMemAlloc_v2", &memory_, memory_bytes_) != CUDA_SUCCESS) memory_ = 0;
  }
  if (memory_ == 0) return;
  const CUdeviceptr table = memory_ + sizeof(AccessLog);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const AccessLogHeader header{reinterpret_cast<const AddressRange*>(table), forbidden.size(),
                               only_writes ? 1U : 0U, 0};
  driver.call("cuMemcpy", table, forbidden.data(), table_bytes);
  driver.call("cuMemcpy", memory_, &header, sizeof header);
  driver.synchronize_context();
  watch_with(memory_);
}

AccessWatch::Seen AccessWatch::take() {
  const intercept::Driver& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  stop_watching();
  AccessLogHeader header{};
  if (!end_launch() || driver.call("cuMemcpy", &header, memory_, sizeof header) != CUDA_SUCCESS)
    return {};
  Seen seen{header.count, std::vector<LoggedAccess>(std::min(header.count, AccessLog::capacity))};
  driver.call("cuMemcpy", seen.first.data(), memory_ + offsetof(AccessLog, first),
              seen.first.size() * sizeof(LoggedAccess));
  return seen;
}

}  // namespace gpuharness::instrument
