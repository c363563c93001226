#pragma once

#include "tool/replay/capsules/launch_choice.hpp"
#include "tool/support/path_map.hpp"

namespace gpuharness::replay {

struct ExtractionRequest {
  const results::Result& original;
  const settings::Settings& settings;
  LaunchChoice choice;
  os::Seconds time_limit;
  bool may_run_earlier_cases = false;
  support::PathMap moved;  ///< Says where the source files are now.
};

struct ExtractedCapsule {
  std::string file_content;
  std::string description;  ///< Says which launch it is, and what the capsule holds.
  std::string check;        ///< Says how a first replay of the capsule went.
  /// Says in a few words each what keeps the capsule from standing for the recorded launch.
  os::Strings caveats;
};

/// Replays the case to make a capsule, and then replays that. Throws std::runtime_error, which says
/// why there is no capsule.
ExtractedCapsule extract_capsule(const ExtractionRequest& request);

}  // namespace gpuharness::replay
