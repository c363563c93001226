#pragma once

#include <string>

#include "common/protocol/capsule_pass.hpp"

/// Says what a capsule holds and how its replay went. A capsule may come from anywhere, so none of
/// its control characters is passed on.
namespace gpuharness::replay {

/// Gives "launch 2 of Sort.Large, sort<int>", and then why that launch was chosen.
std::string capsule_title(const capsule::Capsule& capsule);

/// Gives the launch's shape and the memory that the capsule holds.
std::string capsule_contents(const capsule::Capsule& capsule);

/// Gives "finishes", "faults with CUDA_ERROR_ASSERT" or "is still running after 10 s".
std::string ending_text(const capsule::Outcome& outcome, std::uint64_t waited_ms);

/// Warns that a fault or a hang in the capsule may come from what it lacks. The text is empty or
/// begins with a line feed.
std::string doubts_about_ending(const capsule::Capsule& capsule);

/// Compares the runner's outcomes with the recorded one.
std::string replay_text(const capsule::Capsule& capsule,
                        const protocol::capsule_runner::Report& report);

/// Applies os::printable to each line.
std::string printable_lines(std::string_view text);

}  // namespace gpuharness::replay
