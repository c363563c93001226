#include "debughooks/capsules/launch_extractor.hpp"

#include <unistd.h>

#include <cstdio>

#include "common/capsule/encoding.hpp"
#include "debughooks/capsules/launch_state.hpp"
#include "debughooks/capsules/process_address_space.hpp"
#include "debughooks/launch_arguments.hpp"
#include "debughooks/values/program_memory.hpp"
#include "harness/intercept/kernel_module.hpp"

namespace gpuharness::debughooks {
namespace {

using Ending = capsule::Outcome::Ending;

[[noreturn]] void end_extracting_process() {
  std::fflush(nullptr);
  _exit(1);
}

}  // namespace

struct LaunchExtractor::Extraction {
  capsule::Capsule capsule;
  std::string cubin;
  ReachableMemory memory;
};

LaunchExtractor::LaunchExtractor(intercept::ProcessState& process,
                                 intercept::AllocationTracker& allocations, os::Seconds wait_limit,
                                 protocol::pass::ExtractLaunch request)
    : Interceptor(intercept::launch_calls),
      process_(process),
      allocations_(allocations),
      wait_limit_(wait_limit),
      request_(std::move(request)) {
  try {
    patcher_ = &instrument::Patcher::start(*this, /*keeps_cubins=*/true);
  } catch (const std::runtime_error& error) {
    refuse(error.what());
  }
}

void LaunchExtractor::refuse(const std::string& why) const {
  os::write_file(request_.refusal_file, why);
  end_extracting_process();
}

CUresult LaunchExtractor::launch(const intercept::LaunchCall& call, intercept::Next next) {
  if (!in_target_ || call.number != request_.launch) {
    const std::shared_lock not_during_the_extraction(launching_);
    return next();
  }
  const std::lock_guard alone(launching_);
  try {
    Extraction extraction;
    read_input(call, extraction);
    const CUresult result = next();
    read_outcome(call, result, extraction);
    const bool ends =
        request_.ends_process || extraction.capsule.outcome.ending != Ending::finished;
    os::write_file(request_.capsule_file, capsule::encode(std::move(extraction.capsule)));
    if (ends) end_extracting_process();
    return result;
  } catch (const std::exception& error) {
    refuse(error.what());
  }
}

void LaunchExtractor::read_input(const intercept::LaunchCall& call, Extraction& extraction) {
  if (call.is_graph) throw std::runtime_error("it launches a graph");
  const intercept::Driver& driver = intercept::Driver::installed();
  const auto earlier = LaunchWait(process_, wait_limit_).result_within_limit(call);
  if (!earlier) {
    throw std::runtime_error("earlier work was still running after " +
                             os::seconds_text(wait_limit_.count()) + " (GPUHARNESS_WAIT_SECONDS)");
  }
  if (*earlier != CUDA_SUCCESS)
    throw std::runtime_error("earlier work has faulted with " + driver.error_name(*earlier));

  const intercept::InternalCalls internal;
  capsule::Capsule& capsule = extraction.capsule;
  CUmodule module = intercept::module_of(call);
  capsule.cubin = extraction.cubin = patcher_->cubin_of(module);
  capsule.launch = describe_launch(call);
  require_self_contained(capsule.cubin, capsule.launch.symbol);
  if (capsule.cubin.size() > capsule::largest_content)
    throw std::runtime_error("its device code is larger than a capsule may be");

  ProcessAddressSpace space(allocations_);
  extraction.memory =
      reachable_memory(arguments_of(call, capsule.launch), variables_of(module, capsule.cubin),
                       space, capsule::largest_content - capsule.cubin.size());
  capsule.regions = std::move(extraction.memory.regions);
  capsule.omissions = std::move(extraction.memory.omissions);
  const CUdevice device = driver.current_device().value_or(0);
  capsule.origin = {.launch = call.number,
                    .gpu = driver.name_of(device),
                    .capability = driver.capability_of(device),
                    .arguments = describe_arguments(call, allocations_.live())};
}

void LaunchExtractor::read_outcome(const intercept::LaunchCall& call, CUresult launched,
                                   Extraction& extraction) {
  const intercept::Driver& driver = intercept::Driver::installed();
  capsule::Capsule& capsule = extraction.capsule;
  // With CUDA_LAUNCH_BLOCKING=1 the launch reports its own fault.
  if (launched != CUDA_SUCCESS && !process_.faults.check(launched, call.number))
    throw std::runtime_error("the CUDA driver refused it with " + driver.error_name(launched));
  const auto result =
      LaunchWait(process_, os::Seconds(request_.wait_seconds)).result_within_limit(call);
  if (!result) {
    capsule.outcome.ending = Ending::still_running;
    capsule.waited_ms = static_cast<std::uint64_t>(request_.wait_seconds * 1000);
  } else if (*result != CUDA_SUCCESS) {
    process_.faults.check(*result, call.number);
    capsule.outcome = {Ending::faulted, driver.error_name(*result)};
  } else {
    for (const capsule::Region& region : capsule.regions) {
      const std::string output = ProgramMemory::read(region.address, region.content.size());
      if (output.empty()) throw std::runtime_error(region.name + " was freed during the launch");
      capsule.outcome.digests.push_back(os::stable_hash(output));
    }
  }
}

}  // namespace gpuharness::debughooks
