#include "harness/capture/region.hpp"

#include "harness/capture/api_callbacks.hpp"
#include "harness/capture/attribution.hpp"
#include "harness/capture/capture.hpp"
#include "harness/intercept/contexts.hpp"

namespace gpuharness::capture {

OpenRegion::OpenRegion(const settings::Settings& settings) : wait_(settings.wait) {
  start_on_demand(settings);
  // Calls between regions go unseen, so their records are got rid of and not told apart by number.
  if (!sink::wanted()) flush();
  region_.after_call = attribution::newest_call();
  sink::add(region_);
}

const sink::Region& OpenRegion::close() {
  // The context may be older than CUPTI, and a region that only copies would never meet it.
  const bool cuda_in_use = contexts::note_current();
  const bool idle = wait_for_device(wait_);
  flush();
  sink::remove(region_);
  journal::Scope& scope = region_.scope;
  scope.memory.apply_pending(scope.calls.size() + 1000);
  std::int64_t missing = 0;
  for (const auto& [name, kernel] : scope.tally.kernels)
    missing += kernel.launched - kernel.delivered;
  if (!idle)
    throw std::runtime_error("the device was still busy after " + os::seconds_text(wait_.count()));
  // Or an empty record would satisfy every matcher that forbids something.
  if (cuda_in_use && !own_calls_seen()) throw std::runtime_error("CUPTI reports no calls");
  if (!scope.notices.empty()) throw std::runtime_error(region_.names.text(scope.notices[0].text));
  if (scope.left_out > 0) throw std::runtime_error("the region has more than a million events");
  if (missing > 0 || is_stuck()) throw std::runtime_error("CUPTI did not deliver every record");
  return region_;
}

}  // namespace gpuharness::capture
