#pragma once

/// The environment variables that ctest gives to a test on gpuharness's behalf. None of them is for
/// users. The code in tool/ctest decides their values, and hands their names to the CMake scripts.
///
/// More are declared in common/settings, which reads them and cannot include this file:
/// settings::batch_variable, and those of settings::CtestRun.
namespace gpuharness::protocol {

/// The name of the file in which the test's GPU memory need is kept. If it is set, the test process
/// measures that need.
constexpr const char* memory_need_variable = "GPUHARNESS_INTERNAL_NEED";

/// This variable is set if no other test shares the GPU, so that a drop in the device's free memory
/// can be charged to this test.
constexpr const char* alone_variable = "GPUHARNESS_INTERNAL_ALONE";

/// This variable is set if CTest chooses one of several GPUs for the test. It holds a colon, so
/// that it is never empty, and then ctest's own CUDA_VISIBLE_DEVICES.
constexpr const char* offered_gpus_variable = "GPUHARNESS_INTERNAL_GPUS";

/// CTest's timeout for the test in seconds, and that of each case if the test is a batch.
constexpr const char* ctest_timeout_variable = "GPUHARNESS_INTERNAL_CTEST_TIMEOUT";
constexpr const char* case_timeout_variable = "GPUHARNESS_INTERNAL_CASE_TIMEOUT";

/// The milliseconds that the test had run before its supervisor started, where that is known.
constexpr const char* ctest_elapsed_variable = "GPUHARNESS_INTERNAL_CTEST_ELAPSED";

/// The build configuration that ctest has chosen. Only `gpuharness before-ctest` is given it, by
/// cmake/detail/ctest/hooks.cmake, which spells the name out.
constexpr const char* ctest_config_variable = "GPUHARNESS_INTERNAL_CTEST_CONFIG";

}  // namespace gpuharness::protocol
