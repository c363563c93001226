// gpuharness-probe: the program that `gpuharness doctor` examines. It is attached like any test
// program, so what works for it works for them. It also lists the GPUs for ctest.
#include <unistd.h>

#include <array>
#include <gpuharness/detail/runtime.hpp>
#include <gpuharness/gpuharness.hpp>

#include "harness/capture/capture.hpp"
#include "harness/programs/machine.hpp"

namespace gpuharness {
namespace {

namespace machine = capture::machine;

void run_case() {
  const std::array<const char*, 1> no_defaults{nullptr};
  detail::start(detail::Framework::gtest, no_defaults.data());
  detail::begin_program(1);
  detail::begin_case({"Doctor.Probe", __FILE__, __LINE__});
  break_at_next_launch();
  machine::launch_probe_kernel();
  detail::end_case(detail::Status::passed, {.properties = no_defaults.data()});
}

std::string answer(const std::string& question) {
  if (question == "driver") return machine::describe_driver();
  if (question == "gpus") return machine::describe_gpus();
  if (question == "resources") return machine::list_interchangeable_gpus();
  if (question == "cupti")
    return machine::describe_cupti(settings::parse(settings::gather()).cupti);
  if (question == "rivals") {
    if (const auto rival = capture::rival_tool()) throw std::runtime_error("found " + *rival);
    return "none";
  }
  run_case();
  return {};
}

}  // namespace
}  // namespace gpuharness

int main(int argc, char** argv) {
  try {
    gpuharness::os::write_all(STDOUT_FILENO, gpuharness::answer(argc > 1 ? argv[1] : ""));
    return 0;
  } catch (const std::exception& error) {
    gpuharness::os::write_all(STDOUT_FILENO, error.what());
    return 1;
  }
}
