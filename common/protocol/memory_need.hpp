#pragma once

#include <cstdint>
#include <optional>
#include <sstream>
#include <string>

namespace gpuharness::protocol {

/// How much GPU memory one CTest test needs. The test process measures it into a file of one line,
/// which later runs of ctest read to decide which tests may share a GPU.
struct MemoryNeed {
  enum Devices : int { no_device, first_device, several_devices };

  std::string run;  ///< The run of ctest that measured it.
  int devices = no_device;
  std::uint64_t allocated_mib = 0;  ///< The peak of the test's own allocations.
  /// What the device held in addition, such as the context and stacks. 0 if it is not known.
  std::uint64_t overhead_mib = 0;

  bool operator==(const MemoryNeed&) const = default;

  std::string line() const {
    return run + " " + std::to_string(devices) + " " + std::to_string(allocated_mib) + " " +
           std::to_string(overhead_mib) + "\n";
  }

  /// Gives nothing unless `text` is a whole line as line() writes it.
  static std::optional<MemoryNeed> parse(const std::string& text) {
    MemoryNeed need;
    std::istringstream(text) >> need.run >> need.devices >> need.allocated_mib >> need.overhead_mib;
    return need.line() == text ? std::optional(need) : std::nullopt;
  }
};

}  // namespace gpuharness::protocol
