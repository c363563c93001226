// A shared library whose initialiser starts CUDA, on a real GPU or on the stand-in.
#pragma once

namespace early {

/// Launches mark_kernel(value) and does not wait.
void mark(int value);

/// Launches fault_kernel, which reads from an illegal address, and does not wait.
void fault();

/// Returns whether all went well.
bool wait();

/// Allocates an int on the device. It and take() do nothing on the stand-in.
int* allocate(bool clear);

/// Frees such an int, and gives the value that it had.
int take(int* pointer);

}  // namespace early
