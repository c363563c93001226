// libnvidia-ml.so.1 of the stand-in machine.
#include "tests/standin/machine.hpp"

extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* /*bus*/, void** handle) {
  *handle = handle;
  return 0;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*handle*/, unsigned long long* reasons) {
  constexpr int idle = 0x1;
  constexpr int power_cap = 0x4;
  *reasons = standin::misbehaves("throttled") ? power_cap : idle;
  return 0;
}
}
