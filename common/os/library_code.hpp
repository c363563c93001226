#pragma once

#include <string>

#include "common/os/stack.hpp"

/// Tells the user's own code from that of the system, the C++ library and NVIDIA. A finding or a
/// fault is placed at the innermost line that is the user's.
namespace gpuharness::os {

/// Whether `object` is a shared library of the system or of NVIDIA.
bool is_library_object(const std::string& object);

/// Whether `file` is a header of the system, the CUDA toolkit, CCCL or gpuharness.
bool is_library_header(const std::string& file);

/// Whether the frame is library code that was compiled or linked into another object, where only
/// its source file or its name shows that.
bool is_library_function(const Frame& frame);

/// Whether the frame is in one of gpuharness's own libraries.
bool is_in_harness(const Frame& frame);

/// Whether this is the function of GoogleTest or Catch2 that calls a case.
bool is_test_runner(const Frame& frame);

/// Whether the frame is in an NVIDIA library that allocates memory for itself, such as cuBLAS. The
/// CUDA driver and runtime are not such libraries, because they allocate for their callers.
bool is_in_nvidia_compute_library(const Frame& frame);

}  // namespace gpuharness::os
