#pragma once

#include <cstdint>

/// Device faults, after which a context runs nothing more. Results may be the driver's or the
/// runtime's, which number these errors alike.
namespace gpuharness::capture::faults {

bool is_fault(int result);

/// Returns whether `result` is a fault, and journals the first that the process sees: later ones
/// are its echo. `launch` is the one that caused it, if that is certain.
bool note(int result, std::uint64_t launch = 0);

bool seen();

}  // namespace gpuharness::capture::faults
