#pragma once

/// The environment variables that the scripts in cmake/detail/ctest give to a test. None of them is
/// for users.
namespace gpuharness::protocol {

/// The name of the file in which the test's GPU memory need is kept. If it is set, the test process
/// measures that need.
constexpr const char* memory_need_variable = "GPUHARNESS_INTERNAL_NEED";

/// Set if no other test shares the GPU with this one, so that the device's free memory says
/// something about this test.
constexpr const char* alone_variable = "GPUHARNESS_INTERNAL_ALONE";

/// Set if CTest chooses among several GPUs. It holds a colon and ctest's own CUDA_VISIBLE_DEVICES.
constexpr const char* offered_gpus_variable = "GPUHARNESS_INTERNAL_GPUS";

/// CTest's timeout for the test in seconds, and that of each case if the test is a batch.
constexpr const char* ctest_timeout_variable = "GPUHARNESS_INTERNAL_CTEST_TIMEOUT";
constexpr const char* case_timeout_variable = "GPUHARNESS_INTERNAL_CASE_TIMEOUT";

}  // namespace gpuharness::protocol
