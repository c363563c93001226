#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>

#include "common/journal/records.hpp"

namespace gpuharness::capture {

/// Compares two of CUPTI's correlation ids. It stays right when the 32-bit counter wraps around.
inline bool is_later_call(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::int32_t>(a - b) > 0;
}

/// Decides which scope a piece of device work belongs to, if any. Work belongs to the scope whose
/// API call caused it, however late it runs or is reported. CUPTI gives the calls of all threads
/// one rising sequence of correlation ids, so a scope is a range of those ids.
class Attribution {
 public:
  /// The kinds of record that a call may cause and that can be left out of the trace.
  enum Hidden : std::uint8_t { all_work = 1, memsets = 2, memory = 4, copies = 8 };

  void saw_call(std::uint32_t correlation);

  /// The correlation id of the newest call, or 0 if CUPTI has reported none.
  std::uint32_t newest_call() const { return newest_call_; }

  /// All later calls belong to `scope`. This also ends any pause.
  void begin_scope(journal::ScopeId scope);

  /// Gives 0 for a scope too old to be open. Work that no call explains, such as the body of a
  /// conditional graph node, goes to the current scope, since the previous one's work was all
  /// collected when it ended.
  journal::ScopeId scope_of(std::uint32_t correlation) const;

  void hide(std::uint32_t correlation, Hidden what) { set_flag(correlation, what); }
  bool is_hidden(std::uint32_t correlation, Hidden what) const {
    return has_flag(correlation, what);
  }

  void note_managed_allocation(std::uint32_t correlation) { set_flag(correlation, managed_flag); }
  bool allocates_managed(std::uint32_t correlation) const {
    return has_flag(correlation, managed_flag);
  }

  /// Leaves out the calls of this thread, or of all threads, as a benchmark's PauseTiming asks.
  void pause(bool all_threads);
  void resume();
  bool is_paused() const;

 private:
  static constexpr std::uint8_t managed_flag = 16;
  void set_flag(std::uint32_t correlation, std::uint8_t flag);
  bool has_flag(std::uint32_t correlation, std::uint8_t flag) const;

  /// How many of the latest calls can be hidden. CUPTI never has nearly as many undelivered.
  static constexpr std::size_t ring_size = 1 << 22;

  /// Launching threads write this, and CUPTI's thread reads the other members for every record, so
  /// they are kept on different cache lines.
  alignas(64) std::atomic<std::uint32_t> newest_call_{0};
  alignas(64) std::atomic<journal::ScopeId> current_scope_{0};
  std::array<std::atomic<std::uint32_t>, 8> last_call_before_scope_{};
  std::atomic<bool> all_paused_{false};

  /// A ring of flags, indexed by correlation id. Most processes hide nothing and never
  /// allocate it.
  std::atomic<std::uint8_t*> hidden_{nullptr};
  std::once_flag hidden_allocated_;
};

}  // namespace gpuharness::capture
