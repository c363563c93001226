// gpuharness-probe answers one question about this machine, for `gpuharness doctor` or for ctest.
// It is attached like any test program, so a capture or a debugger stop that works in it will also
// work in a user's tests.
#include <gpuharness/adapter.h>
#include <unistd.h>

#include <gpuharness/gpuharness.hpp>

#include "common/settings/settings.hpp"
#include "harness/capture/rival_tool.hpp"
#include "harness/programs/machine.hpp"

namespace gpuharness::programs {
namespace {

/// Runs one case with one kernel, in which a debugger stops if the settings ask for one.
void run_probe_case() {
  const char* const empty_list = nullptr;
  const gpuharness_adapter adapter{GPUHARNESS_ADAPTER_VERSION, "gtest", GPUHARNESS_UNIT_CASES,
                                   &empty_list};
  gpuharness_start(&adapter);
  gpuharness_begin_program(1);
  gpuharness_begin_case("Doctor.Probe", __FILE__, __LINE__);
  break_at_next_launch();
  launch_probe_kernel();
  const gpuharness_case_result result{.properties = &empty_list};
  gpuharness_end_case(GPUHARNESS_PASSED, &result);
}

std::string answer(const std::string& question) {
  if (question == "driver") return describe_driver();
  if (question == "gpus") return describe_gpus();
  if (question == "resources") return list_interchangeable_gpus();
  if (question == "cupti") return describe_cupti(settings::parse(settings::gather()).cupti);
  if (question == "stores") return watch_a_store();
  if (question == "rivals") {
    if (const auto rival = capture::rival_tool()) throw std::runtime_error("found " + *rival);
    return "none";
  }
  run_probe_case();
  return {};
}

}  // namespace
}  // namespace gpuharness::programs

int main(int argc, char** argv) {
  try {
    gpuharness::os::write_all(STDOUT_FILENO, gpuharness::programs::answer(argc > 1 ? argv[1] : ""));
    return 0;
  } catch (const std::exception& error) {
    gpuharness::os::write_all(STDOUT_FILENO, error.what());
    return 1;
  }
}
