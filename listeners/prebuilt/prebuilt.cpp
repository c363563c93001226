#include "listeners/prebuilt/prebuilt.hpp"

#include <unistd.h>

#include "common/protocol/invocation.hpp"
#include "common/protocol/variables.hpp"
#include "harness/capture/rival_tool.hpp"
#include "listeners/prebuilt/framework.hpp"

namespace gpuharness::listeners::prebuilt {
namespace {

/// A Catch2 program may well link GoogleTest too, for the sake of gMock.
const Framework& framework_of_program() {
  static const Framework* const found = new Framework([] {
    if (!os::env(protocol::cases_variable) || capture::program_is_attached()) return Framework{};
    Framework catch2 = find_catch2();
    return catch2.name != nullptr ? catch2 : find_gtest();
  }());
  return *found;
}

}  // namespace

bool will_get_adapter() { return framework_of_program().listen != nullptr; }

void start(char** argv) {
  const Framework& framework = framework_of_program();
  if (framework.name == nullptr ||
      protocol::is_side_run(os::command_line_of(getpid()), framework.name))
    return;
  if (framework.listen == nullptr) {
    return os::say(STDERR_FILENO, os::own_executable().filename().string() +
                                      " gets no result for each case: " + framework.obstacle);
  }
  static const char* const no_defaults = nullptr;
  const gpuharness_adapter adapter{GPUHARNESS_ADAPTER_VERSION, framework.name,
                                   GPUHARNESS_UNIT_CASES, &no_defaults};
  gpuharness_start(&adapter);
  framework.listen(argv);
}

}  // namespace gpuharness::listeners::prebuilt
