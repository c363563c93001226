#include "debughooks/launch_arguments.hpp"

namespace gpuharness::debughooks {

std::string describe_arguments(const intercept::LaunchCall& /*call*/, const Blocks& /*blocks*/) {
  return {};
}

}  // namespace gpuharness::debughooks
