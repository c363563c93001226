#pragma once

/// A test process's side of CTest's resource allocation. cmake/detail/ctest/resources.cmake is the
/// other, and without its variables none of these does anything.
namespace gpuharness::listeners::allotment {

/// Narrows CUDA_VISIBLE_DEVICES to the GPU that CTest has allotted.
void select_gpu();

/// Starts to measure what the test needs. It must come before the first CUDA call.
void measure();

/// Stores that for later runs of ctest, if it has grown.
void note_use();

}  // namespace gpuharness::listeners::allotment
