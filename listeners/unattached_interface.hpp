#pragma once

/// Starts the harness in a program that has no adapter. libgpuharness.so exports this function for
/// libgpuharness_injection.so alone. With `only_in_replay`, it does nothing outside a replay.
/// Only the first call that applies has an effect.
extern "C" __attribute__((visibility("default"))) void gpuharness_start_unattached(
    bool only_in_replay);

/// Starts the harness in an attached program before its adapter has run. libgpuharness.so exports
/// this function for libgpuharness_preload.so alone.
extern "C" __attribute__((visibility("default"))) void gpuharness_start_early();
