#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "harness/intercept/driver.hpp"
#include "harness/intercept/interceptor.hpp"

namespace gpuharness::shake {

/// Holds a stream back, by queueing a host function that sleeps. A hold that nothing can overtake
/// any more is ended early, so that a program with one stream is hardly slowed.
class StreamHold {
 public:
  /// A thread that waits may be overtaken by another thread. If all have kept to one stream for
  /// this many holds, later holds no longer reckon with that.
  static constexpr std::uint64_t holds_for_other_threads = 8;

  explicit StreamHold(const intercept::Driver& driver) : driver_(driver) {}

  /// Ends any hold, and forgets which threads and streams have given the device work.
  void reset();

  void begin(CUstream stream, std::uint64_t until_ns);
  void end();

  /// The stream that was held last, if that hold goes on. Otherwise null.
  CUstream held_stream();

  /// Whether work in `stream` starts only after all that is held.
  bool is_behind_hold(CUstream stream);

  /// Call this for all work of the program, after any begin() for it.
  void note_work(CUstream stream);

  /// The host is about to wait for what is held. This ends the hold, unless other work may yet
  /// overtake it. Returns whether no hold is left.
  bool end_if_alone();

  /// Makes a call that may or may not wait for what is held. If it does not return at once, the
  /// hold ends as with end_if_alone().
  CUresult end_if_blocked_in(intercept::Next call);

  /// Whether the latest hold was ended before its time. It answers true only once for each.
  bool take_early_end();

 private:
  struct Sleeper;
  static void sleep(void* sleeper);
  void end_while_locked();
  bool may_be_overtaken() const;

  const intercept::Driver& driver_;
  std::mutex mutex_;
  std::condition_variable ended_;
  CUstream stream_ = nullptr;
  bool is_blocking_stream_ = false;  ///< It keeps in step with the legacy default stream.
  std::uint64_t until_ns_ = 0;
  std::uint64_t blocked_from_ns_ = UINT64_MAX;  ///< When a call that goes on counts as blocked.
  std::uint64_t ends_ = 0;                      ///< How often end() has been called.
  bool has_rival_ = false;  ///< Work that is not behind the hold has been queued since it began.
  bool has_ended_early_ = false;
  std::thread::id working_thread_;
  bool has_several_threads_ = false;
  CUstream working_stream_ = nullptr;
  bool has_several_streams_ = false;
  std::uint64_t holds_ = 0;
};

}  // namespace gpuharness::shake
