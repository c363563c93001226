#include "harness/capture/rival_tool.hpp"

#include <unistd.h>

#include "common/os/environment.hpp"

namespace gpuharness::capture {

std::optional<std::string> rival_tool(std::string_view own_injection) {
  if (os::env("NSYS_PROFILING_SESSION_ID")) return "Nsight Systems";
  if (os::env("NV_SANITIZER_INJECTION_PORT_BASE")) return "compute-sanitizer";
  if (os::env("NV_NSIGHT_INJECTION_PORT_BASE") || os::env("NV_COMPUTE_PROFILER_PERFWORKS_DIR")) {
    return "Nsight Compute";
  }
  if (const auto library = os::env("CUDA_INJECTION64_PATH");
      library && os::Path(*library).filename() != own_injection) {
    return "the tool in CUDA_INJECTION64_PATH (" + *library + ")";
  }
  if (os::env("CUDA_ENABLE_COREDUMP_ON_EXCEPTION") == "1") {
    return "GPU core dumps (CUDA_ENABLE_COREDUMP_ON_EXCEPTION)";
  }
  // A debugger sets no variable of its own, so it is recognised as the process's tracer.
  if (const pid_t tracer = os::tracer_of(getpid())) {
    const std::string name = os::status_field(tracer, "Name");
    if (name.find("cuda-gdb") != std::string::npos) return "cuda-gdb";
    if (name.find("gdb") != std::string::npos || name.find("lldb") != std::string::npos)
      return name;
  }
  return std::nullopt;
}

}  // namespace gpuharness::capture
