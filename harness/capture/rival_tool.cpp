#include "harness/capture/rival_tool.hpp"

#include <unistd.h>

#include "common/os/environment.hpp"
#include "harness/intercept/elf_symbols.hpp"

namespace gpuharness::capture {

std::optional<std::string> rival_tool() {
  if (os::env("NSYS_PROFILING_SESSION_ID")) return "Nsight Systems";
  if (os::env("NV_SANITIZER_INJECTION_PORT_BASE")) return "compute-sanitizer";
  if (os::env("NV_NSIGHT_INJECTION_PORT_BASE") || os::env("NV_COMPUTE_PROFILER_PERFWORKS_DIR")) {
    return "Nsight Compute";
  }
  if (const auto library = os::env("CUDA_INJECTION64_PATH");
      library && os::Path(*library).filename() != "libgpuharness_injection.so") {
    return "the tool in CUDA_INJECTION64_PATH (" + *library + ")";
  }
  if (os::env("CUDA_ENABLE_COREDUMP_ON_EXCEPTION") == "1") {
    return "GPU core dumps (CUDA_ENABLE_COREDUMP_ON_EXCEPTION)";
  }
  // A debugger sets no variable of its own, so it is recognised as the process's tracer.
  if (const pid_t tracer = os::tracer_of(getpid())) {
    std::string name = os::status_field(tracer, "Name");
    if (name.find("cuda-gdb") != std::string::npos) return "cuda-gdb";
    if (name.find("gdb") != std::string::npos || name.find("lldb") != std::string::npos)
      return name;
  }
  return std::nullopt;
}

std::optional<std::string> hosting_tool() {
  if (os::env("LD_PRELOAD").value_or("").find("/vgpreload_") != std::string::npos)
    return "Valgrind";
  // Such a tool makes /proc/self/exe name the program, while the thread's link still names the
  // tool.
  std::error_code unknown;
  const os::Path real = std::filesystem::read_symlink("/proc/thread-self/exe", unknown);
  if (unknown || real == os::own_executable()) return std::nullopt;
  return real.filename();
}

/// The second name is the function that adapters of release 0.1.0 call.
bool program_is_attached() {
  return intercept::executable_imports("gpuharness_start") ||
         intercept::executable_imports("_ZN10gpuharness6detail5startENS0_9FrameworkEPKPKc");
}

std::string advice_on_own_cupti() {
  return program_is_attached()
             ? "attach it with NO_CUPTI"
             : "turn off its own use of CUPTI, or start it without `gpuharness run`";
}

}  // namespace gpuharness::capture
