#include "debughooks/breakpoint_markers.hpp"

namespace {
/// Each marker stores a different value, so that no compiler or linker folds them into one.
volatile int last_marker = 0;
}  // namespace

__attribute__((noinline)) void gpuharness_before_launch() { last_marker = 1; }
__attribute__((noinline)) void gpuharness_after_launch() { last_marker = 2; }
__attribute__((noinline)) void gpuharness_case_ended() { last_marker = 3; }
__attribute__((noinline)) void gpuharness_heartbeat() { last_marker = 4; }
