// A CUDA program that knows nothing of gpuharness or GoogleTest. Each argument is a step.
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "tests/subjects/device.hpp"

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string_view step = argv[i];
    if (step == "range") nvtxRangePushA("before CUDA");
    if (step == "mark") device::mark(i);
    if (step == "slow") device::slow();
    if (step == "fault") device::fault();
    if (step == "spin") device::spin();
    if (step == "wait") device::wait();
    if (step == "check" && !device::wait()) return 4;
    if (step == "sleep") sleep(30);
    if (step == "abort") std::abort();
    if (step == "fail") return 3;
  }
  std::puts("done");
}
