#pragma once

#include <cuda.h>

namespace gpuharness::instrument {

/// Turns the checks of the compute-sanitizer that this process runs under off and on, for one
/// module at a time.
///
/// The tool's own filters cannot count launches by kernel, and leave the patches in a kernel that
/// they exclude, so it stays nearly as slow. This class notes which hooks the tool gives a module,
/// so that it can remove them and later put the same ones back.
class SanitizerSwitch {
 public:
  /// Call it before CUDA starts. Throws std::runtime_error. The switch is never destroyed.
  static SanitizerSwitch& start();

  /// Both wait for the device, and return whether they succeeded. A module whose hooks were not
  /// seen is never turned off.
  virtual bool turn_off(CUmodule module) = 0;
  virtual bool turn_on(CUmodule module) = 0;

 protected:
  ~SanitizerSwitch() = default;
};

}  // namespace gpuharness::instrument
