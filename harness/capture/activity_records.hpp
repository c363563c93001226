#pragma once

#include <cupti.h>

#include <array>

#include "harness/capture/attribution.hpp"
#include "harness/capture/sink.hpp"

/// Translates CUPTI's activity records into the journal's.
namespace gpuharness::capture {

inline constexpr std::array recorded_activity_kinds{
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2};

/// Gives one record to the sink, in the scope of the call that caused it, unless that call is
/// hidden. `cupti_version` says which members beyond CUDA 12.0's the record has.
void deliver_activity_record(const CUpti_Activity& record, const Attribution& attribution,
                             Sink& sink, std::uint32_t cupti_version = 0);

}  // namespace gpuharness::capture
