#pragma once

#include <pthread.h>

#include <atomic>
#include <string_view>
#include <type_traits>

#include "common/journal/chunk_supply.hpp"
#include "common/journal/format.hpp"
#include "common/os/file.hpp"

namespace gpuharness::journal {

/// A text's id is a hash of its content. Its address would not do, because the CUDA driver reuses
/// the memory that held the kernel names of an unloaded module.
inline TextId id_of(std::string_view text) {
  return text.empty() ? 0 : std::hash<std::string_view>{}(text) | 1U;
}

/// Appends records to a journal, from any thread. Appending takes no lock and allocates nothing,
/// except when a thread begins a new chunk. Until open() is called, appending does nothing.
///
/// A writer that has been opened must never be destroyed, because a program may go on making CUDA
/// calls in its static and thread-local destructors.
class Writer {
 public:
  /// Starts a journal in an empty file. Throws std::system_error.
  void open(os::Fd file);
  bool is_open() const { return open_.load(std::memory_order_acquire); }

  /// Makes appending do nothing again. A forked child must call this, because it shares its
  /// parent's chunks.
  void stop() { open_ = false; }

  /// Whether the supervisor has records of child processes to collect.
  bool has_children() const {
    return is_open() && __atomic_load_n(&header_->has_children, __ATOMIC_ACQUIRE) != 0;
  }

  /// Moves all threads on to a new scope, and returns its id.
  ScopeId next_scope() { return ++scope_; }
  ScopeId scope() const { return scope_.load(std::memory_order_relaxed); }

  /// Stores a text unless this thread has recently done so, and returns the id by which records
  /// refer to it. A text longer than format::longest_text is cut.
  TextId intern(std::string_view text);
  TextId intern(const char* text) { return intern(std::string_view(text != nullptr ? text : "")); }

  template <class Record>
  void append(const Record& record) {
    static_assert(std::has_unique_object_representations_v<Record>, "padding would be stored");
    append_bytes(Record::tag, scope(), &record, sizeof record);
  }
  void append_bytes(Tag tag, ScopeId scope, const void* record, std::size_t size);

  void notice(NoticeKind kind, std::string_view text) { append(Notice{intern(text), 0, kind}); }

  /// Shows in the journal that this thread is inside a CUDA call. If the process hangs or crashes
  /// there, the reader still learns which call it was.
  void enter_call(const Call& call);
  /// Appends the call that enter_call() announced, now with its end and result.
  void leave_call(std::uint64_t end, std::uint16_t result);
  const Call& current_call();

 private:
  struct ThreadState;

  ThreadState& this_thread();
  void seal_chunk(ThreadState& thread);
  bool begin_chunk(ThreadState& thread);
  bool make_room(ThreadState& thread, Tag tag, std::size_t bytes);
  bool write(ThreadState& thread, Tag tag, ScopeId scope, std::string_view fixed,
             std::string_view tail = {});
  void write_thread_name(ThreadState& thread);

  std::atomic<bool> open_{false};
  ChunkSupply* chunks_ = nullptr;
  format::FileHeader* header_ = nullptr;
  pthread_key_t thread_exit_{};  ///< Its destructor seals the chunk of a thread that ends.
  std::atomic<ScopeId> scope_{0};
  std::atomic<ScopeId> disk_full_in_{~ScopeId{0}};
};

}  // namespace gpuharness::journal
