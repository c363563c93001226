#include "debughooks/kernel_interrupt.hpp"

#include <unistd.h>

#include <csignal>
#include <thread>

#include "common/os/helper_thread.hpp"
#include "debughooks/breakpoint_markers.hpp"
#include "debughooks/launch_stop.hpp"

namespace gpuharness::debughooks {

CUresult KernelInterrupt::launch(const intercept::LaunchCall& call, intercept::Next next) {
  if (!in_target_ || call.number != request_.launch) return next();
  if (request_.wait_for_earlier_work) wait_.until_idle(call);
  save_arguments(request_.arguments_file, call, allocations_);
  gpuharness_before_launch();
  os::start_helper_thread([delay = os::Seconds(request_.after_seconds)] {
    std::this_thread::sleep_for(delay);
    kill(getpid(), SIGINT);
  });
  return next();
}

}  // namespace gpuharness::debughooks
