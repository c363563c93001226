// Stands in for the files named sanitizer_* in a build without the Sanitizer API.
#include <stdexcept>

#include "harness/instrument/patcher.hpp"
#include "harness/instrument/sanitizer_switch.hpp"

namespace gpuharness::instrument {

std::string Patcher::describe_library() {
  throw std::runtime_error(
      "gpuharness was built without the Sanitizer API (the package cuda-sanitizer-api)");
}

Patcher& Patcher::start(Listener& /*listener*/, bool /*keeps_cubins*/) {
  throw std::runtime_error(describe_library());
}

SanitizerSwitch& SanitizerSwitch::start() { throw std::runtime_error(Patcher::describe_library()); }

}  // namespace gpuharness::instrument
