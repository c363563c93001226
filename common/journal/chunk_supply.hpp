#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "common/os/descriptors.hpp"

namespace gpuharness::journal {

/// Hands out a journal's chunks, mapped and in file order. Faulting in a chunk's pages costs about
/// as much as all else that is done to record the launches in it, so once a process writes much, a
/// helper thread does that ahead of time. It must never be destroyed.
class ChunkSupply {
 public:
  explicit ChunkSupply(os::Fd file);

  /// Gives null, with errno set, if the file cannot grow.
  void* take();

  /// Unmaps a full chunk. The helper thread does that if it is running.
  void give_back(void* chunk);

 private:
  bool reopen_if_closed();
  void* map_next();
  void work_ahead();

  os::Fd file_;
  std::optional<os::FileId> file_id_;
  os::Path path_;
  std::uint64_t size_limit_ = 0;
  std::uint64_t mapped_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<void*> ready_;
  std::vector<void*> spent_;
  bool helper_is_running_ = false;  ///< While it is, no other thread may map chunks.
};

}  // namespace gpuharness::journal
