#pragma once

#include <gpuharness/adapter.h>

#include "listeners/session/session.hpp"

/// Makes the process's one Session and decides what the process is: a plain run, a supervised one,
/// a replay, or about to be replaced by its own supervisor.
namespace gpuharness::listeners {

/// The session to which an adapter's calls go. It is null before start-up, in a process that only
/// lists tests, in a forked child, and where the whole program is one case.
Session* current_session();

/// For a program with an adapter. It does not return if the process becomes a supervisor.
void start_attached(const gpuharness_adapter& adapter);

/// Does the same before the adapter has run, in a process for which the tool has preloaded
/// libgpuharness_preload.so. start_attached() then only completes the start.
void start_before_adapter();

/// When a program without an adapter gets to start the harness.
enum class Unattached {
  on_load,      ///< The injection library has been preloaded. Only a replay starts then.
  before_cuda,  ///< The program is about to load the CUDA driver, or to start it.
  from_cuda,    ///< The CUDA driver or NVTX has loaded the injection library.
};

/// Makes the whole of a program without an adapter one case, if `gpuharness run` or a replay has
/// started it. If a case has started it, it becomes a part of that case.
void start_unattached(Unattached occasion);

}  // namespace gpuharness::listeners
