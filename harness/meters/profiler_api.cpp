#include "harness/meters/profiler_api.hpp"

#include <cupti_profiler_target.h>
#include <cupti_target.h>

namespace gpuharness::meters {

ProfilerApi::ProfilerApi(const capture::Cupti& cupti) : cupti_(cupti) {
  call("cuptiProfilerInitialize", GPUHARNESS_PARAMETERS(CUpti_Profiler_Initialize_Params));
}

CUptiResult ProfilerApi::try_call(const char* function, void* parameters) const {
  void* address = dlsym(cupti_.library, function);
  if (address == nullptr) {
    throw std::runtime_error(cupti_.describe() + " has no " + function +
                             "; name a CUPTI of CUDA 12.6 or later in GPUHARNESS_CUPTI");
  }
  return reinterpret_cast<CUptiResult (*)(void*)>(address)(parameters);
}

void ProfilerApi::check(CUptiResult result, const char* function) const {
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
    throw std::runtime_error(
        "this user may not profile the GPU. Run as root, or give a container --cap-add SYS_ADMIN. "
        "To permit all users, put \"options nvidia NVreg_RestrictProfilingToAdminUsers=0\" into a "
        "file in /etc/modprobe.d, and reboot");
  }
  if (result == CUPTI_ERROR_HARDWARE_BUSY)
    throw std::runtime_error("another profiler, such as ncu or DCGM, is using the GPU's counters");
  cupti_.check(result, function);
}

const char* ProfilerApi::chip_name(CUdevice device) const {
  return call("cuptiDeviceGetChipName", GPUHARNESS_PARAMETERS(CUpti_Device_GetChipName_Params,
                                                              static_cast<std::size_t>(device)))
      .pChipName;
}

}  // namespace gpuharness::meters
