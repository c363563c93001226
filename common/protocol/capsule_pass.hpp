#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/capsule/capsule.hpp"

namespace gpuharness::protocol {
namespace pass {

/// Waits for the device around one launch of the case, and writes that launch as an encoded
/// capsule.
struct ExtractLaunch {
  static constexpr const char* name = "extract-launch";
  std::uint64_t launch = 0;
  std::string capsule_file;
  std::string refusal_file;  ///< It is written in place of the capsule, and says why.
  double wait_seconds = 0;   ///< How long the launch may run.
  /// The process ends after the launch. It does so anyway if the launch faults or does not finish.
  bool ends_process = false;

  void fields(auto& visit) {
    visit(launch, capsule_file, refusal_file, wait_seconds, ends_process);
  }
};

}  // namespace pass

/// The tool starts the runner as `gpuharness-capsule ENCODED_CAPSULE REPORT_FILE MODE`.
namespace capsule_runner {

constexpr const char* case_name = "capsule";

/// In this mode the runner compares the output with the recorded one.
constexpr const char* check_mode = "check";
/// In this mode it launches the kernel once and waits for it, for a debugger or a measurement.
constexpr const char* launch_mode = "launch";

struct Report {
  std::string problem;  ///< Says why the launch could not be made.
  std::string gpu;
  /// The first is what counts. If it finished with another output than the recorded one, further
  /// runs follow, which show whether the output varies.
  std::vector<capsule::Outcome> outcomes;
  /// How many regions the first run changed.
  std::uint64_t changed_regions = 0;
  /// The lowest address between the allocations at which the first run stored anything but zero.
  std::uint64_t stray_store = 0;
  /// The runs all differed alike, and a last one went otherwise with other bytes in those gaps.
  bool depends_on_gaps = false;

  void fields(auto& visit) {
    visit(problem, gpu, outcomes, changed_regions, stray_store, depends_on_gaps);
  }
};

}  // namespace capsule_runner
}  // namespace gpuharness::protocol
