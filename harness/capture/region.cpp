#include "harness/capture/region.hpp"

namespace gpuharness::capture {

OpenRegion::OpenRegion(Capture& capture, intercept::Contexts& contexts,
                       const settings::Settings& settings)
    : capture_(capture), contexts_(contexts), wait_limit_(settings.wait) {
  capture_.start_for_region(settings);
  // The calls between two regions are not looked at, so their correlation ids are not known and
  // their device records could not be told from this region's. Flushing now discards them.
  if (!capture_.sink().has_receiver()) capture_.flush();
  records_.after_call = capture_.attribution().newest_call();
  capture_.sink().add_region(records_);
}

const RegionRecords& OpenRegion::close() {
  // The context may be older than CUPTI, and without a launch nothing else would make it known.
  const bool cuda_in_use = contexts_.note_use_of_current();
  const bool idle = capture_.wait_for_device(wait_limit_);
  capture_.flush();
  capture_.sink().remove_region(records_);

  journal::Scope& scope = records_.scope;
  scope.memory.apply_pending(scope.calls.size() + 1000);
  std::int64_t undelivered = 0;
  for (const auto& [name, kernel] : scope.tally.kernels)
    undelivered += kernel.launched - kernel.delivered;

  if (!idle) {
    throw std::runtime_error("the device was still busy after " +
                             os::seconds_text(wait_limit_.count()));
  }
  if (capture_.has_stopped_tracing())
    throw std::runtime_error("the region uses CUPTI itself, or a graph that CUPTI cannot trace");
  if (cuda_in_use && !capture_.has_seen_internal_call())
    throw std::runtime_error("CUPTI reports no calls");
  if (!scope.notices.empty()) throw std::runtime_error(records_.names.text(scope.notices[0].text));
  if (scope.left_out > 0) throw std::runtime_error("the region has more than a million events");
  if (undelivered > 0 || capture_.is_stuck())
    throw std::runtime_error("CUPTI did not deliver every record");
  return records_;
}

}  // namespace gpuharness::capture
