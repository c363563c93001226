#pragma once

#include <pthread.h>

#include <atomic>

#include "common/journal/writer.hpp"
#include "common/os/stack_texts.hpp"

namespace gpuharness::journal {

/// Gives each launch its host stack, at far less than the cost of unwinding. Each thread unwinds a
/// path of calls once, and recognises it after that, as os::CallPath describes. A thread that knows
/// more paths than one scope may unwind forgets them at the next scope.
class LaunchStacks {
 public:
  /// A scope may unwind this many stacks, and one more for every `launches_per_unwinding` launches.
  static constexpr std::uint64_t unwindings_per_scope = 1000;
  static constexpr std::uint64_t launches_per_unwinding = 1000;

  explicit LaunchStacks(Writer& journal);
  LaunchStacks(const LaunchStacks&) = delete;
  LaunchStacks& operator=(const LaunchStacks&) = delete;
  ~LaunchStacks();

  /// Gives the value for `launch.stack`, for a launch that the calling thread is making. It gives 0
  /// if the stack is a new one and the scope may unwind no more.
  TextId of(const Launch& launch);

 private:
  struct KnownPath;
  struct ThreadPaths;

  ThreadPaths* paths_of_this_thread();
  bool may_unwind(std::uint64_t launch_number);
  TextId learn(const void* frame, ThreadPaths& known, std::uint64_t key, KnownPath* nearest);

  Writer& journal_;
  os::StackTexts texts_;
  /// A thread_local object would be gone before the launches that other destructors make.
  pthread_key_t thread_paths_{};
  bool has_key_;
  std::atomic<ScopeId> counted_scope_{0};
  std::atomic<std::uint64_t> unwindings_{0};
};

}  // namespace gpuharness::journal
