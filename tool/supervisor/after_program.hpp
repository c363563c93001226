#pragma once

#include <vector>

#include "tool/results/leak_suspect.hpp"
#include "tool/supervisor/run_state.hpp"

namespace gpuharness::supervisor {

/// Confirms or clears the suspects of a program whose last process has ended, by one announced
/// replay. It prints the leaks and corrects the saved results. Returns one attempt at each case
/// that a leak has failed. After `asked_to_end` there is no replay.
std::vector<results::JudgedScope> confirm_leaks(const results::LeakSuspects& suspects,
                                                RunState& run, bool asked_to_end);

}  // namespace gpuharness::supervisor
