#pragma once

#include "common/journal/launch_stacks.hpp"
#include "harness/intercept/process_state.hpp"

namespace gpuharness::intercept {

/// Records launches in the journal when CUPTI is not there to do it, as in a replay or with
/// profiling off. It also notes the contexts that those launches use.
class LaunchRecorder : public Interceptor {
 public:
  explicit LaunchRecorder(ProcessState& process) : Interceptor(launch_calls), process_(process) {}

  CUresult launch(const LaunchCall& call, Next next) override;

 private:
  ProcessState& process_;
  journal::LaunchStacks stacks_{process_.journal};
};

}  // namespace gpuharness::intercept
