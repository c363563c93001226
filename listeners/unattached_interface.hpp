#pragma once

/// Starts the harness in a program that has no adapter. libgpuharness.so exports this function for
/// libgpuharness_injection.so alone. With `only_in_replay`, it does nothing outside a replay.
/// Only the first call that applies has an effect.
extern "C" __attribute__((visibility("default"))) void gpuharness_start_unattached(
    bool only_in_replay);

/// Starts the harness in an attached program before its adapter has run. libgpuharness.so exports
/// this function for libgpuharness_preload.so alone.
extern "C" __attribute__((visibility("default"))) void gpuharness_start_early();

/// Gives its adapter to a GoogleTest or Catch2 program that has none, and does nothing in any
/// other. libgpuharness_preload.so calls it before the program's own initialisers run.
extern "C" __attribute__((visibility("default"))) void gpuharness_start_prebuilt(char** argv);

namespace gpuharness::os {
struct PythonLayout;
}

/// The pytest plugin calls this, to give launches their Python lines.
extern "C" __attribute__((visibility("default"))) void gpuharness_follow_python(
    const gpuharness::os::PythonLayout* layout);
