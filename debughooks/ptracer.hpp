#pragma once

#include <sys/types.h>

/// Under Yama, a process names one other process that may attach to it. MPI libraries and crash
/// handlers use that one slot too, and Linux offers no way to read it.
namespace gpuharness::debughooks {

/// From now on, remembers each ptracer that the program names through prctl, so that a
/// PtracerGrant can put it back.
void remember_programs_ptracer();

/// Lets a process and its descendants attach, for as long as this object lives.
class PtracerGrant {
 public:
  static constexpr pid_t anyone = -1;

  explicit PtracerGrant(pid_t ptracer);
  PtracerGrant(const PtracerGrant&) = delete;
  PtracerGrant& operator=(const PtracerGrant&) = delete;
  ~PtracerGrant();
};

}  // namespace gpuharness::debughooks
