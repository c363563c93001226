#pragma once

#include <cstdint>

#include "common/os/stack.hpp"

/// The Python frames of a thread that is inside a CUDA call. Such a thread has usually released the
/// GIL, and taking it again could deadlock. Its own frames cannot change before the call returns,
/// though, so they are read in place.
namespace gpuharness::os {

/// Where this build of CPython keeps its frames, as offsets in bytes. The pytest plugin measures
/// them.
struct PythonLayout {
  int thread_to_frame;
  int through_cframe;  ///< If it is not negative, the frame is this far into a further structure.
  int frame_to_code;
  int frame_to_caller;
  int frame_to_instruction;
  int object_to_type;
  int code_to_instructions;
  int code_to_file;
  int code_to_name;
};

/// Call it once, before the functions below can be called on another thread.
void follow_python_frames(const PythonLayout& layout);

/// A number that stands for the calling thread's Python stack. It is 0 if there is no such stack.
std::uint64_t python_stack_key();

/// That stack, without the frames of pytest itself.
Stack python_stack();

}  // namespace gpuharness::os
