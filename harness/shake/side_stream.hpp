#pragma once

#include <map>
#include <mutex>
#include <string>

#include "common/journal/records.hpp"
#include "harness/intercept/in_context.hpp"

namespace gpuharness::shake {

/// Fills and reads memory on a stream of the harness's own in the calling thread's context. Waiting
/// on one of the program's streams would hide its races. The caller holds InternalCalls.
class SideStream {
 public:
  explicit SideStream(const intercept::Driver& driver) : driver_(driver) {}

  /// Queues the fill on `stream`, or else on the side stream. Returns whether the driver took it.
  bool fill(CUdeviceptr address, std::uint8_t value, std::size_t bytes, CUstream stream = nullptr);
  /// Waits for the fills that the calling thread has queued on the side stream, if any.
  void finish();

  /// Gives an empty text if the memory cannot be read.
  std::string read(CUdeviceptr address, std::size_t bytes);

  /// Whether the host can read or write so much of this memory itself, and does it faster.
  bool is_faster_on_host(journal::MemoryKind kind, std::size_t bytes);

 private:
  CUstream handle();

  static inline thread_local CUstream unfinished_ = nullptr;

  const intercept::Driver& driver_;
  std::mutex mutex_;
  std::map<std::uint64_t, CUstream> by_context_id_;
};

}  // namespace gpuharness::shake
