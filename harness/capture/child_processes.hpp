#pragma once

#include <atomic>
#include <cstdint>

#include "common/journal/writer.hpp"

namespace gpuharness::capture {

/// Notices those of the program's child processes that the supervisor does not follow. The object
/// must live to the end of the process.
class ChildProcesses {
 public:
  ChildProcesses();

  /// A forked child, which has inherited CUPTI's callbacks, calls this when it has used the GPU.
  void note_use_of_gpu_in_child();

  /// Records in the current scope what children have done since the last call.
  void record(journal::Writer& journal);

 private:
  /// This flag is in memory that forked children share. It is null if there was none to be had.
  std::atomic<bool>* child_used_gpu_;
  std::atomic<std::int64_t> page_faults_of_ended_children_;
};

}  // namespace gpuharness::capture
