// Stands in for the other files of this folder in a build without the Sanitizer API.
#include <stdexcept>

#include "harness/instrument/store_watch.hpp"

namespace gpuharness::instrument {

std::string StoreWatch::describe_library() {
  throw std::runtime_error(
      "gpuharness was built without the Sanitizer API (the package cuda-sanitizer-api)");
}

StoreWatch& StoreWatch::start(bool /*for_graphs*/) { throw std::runtime_error(describe_library()); }

}  // namespace gpuharness::instrument
