#pragma once

#include <cstdlib>
#include <gpuharness/detail/arrays.hpp>
#include <memory>
#include <string>

#include "harness/intercept/driver.hpp"

namespace gpuharness::listeners {

struct FreeBytes {
  void operator()(char* bytes) const { std::free(bytes); }
};
using HostBytes = std::unique_ptr<char, FreeBytes>;

/// Waits for the array's context, and copies the array to the host in one piece. These are ordinary
/// CUDA calls, which traces and replays see as the test's own. Throws std::runtime_error, in which
/// the array is called `name`. The array must not be empty.
HostBytes read_device_array(const intercept::Driver& driver, const detail::ArrayView& array,
                            const std::string& name);

}  // namespace gpuharness::listeners
