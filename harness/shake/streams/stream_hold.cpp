#include "harness/shake/streams/stream_hold.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "common/os/clock.hpp"

namespace gpuharness::shake {
namespace {

bool keeps_step_with_legacy(const intercept::Driver& driver, CUstream stream) {
  if (stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) return true;
  const intercept::InternalCalls internal;
  unsigned flags = CU_STREAM_NON_BLOCKING;
  driver.call("cuStreamGetFlags", stream, &flags);
  return (flags & CU_STREAM_NON_BLOCKING) == 0;
}

}  // namespace

struct StreamHold::Sleeper {
  StreamHold& hold;
  std::uint64_t until_ns;
  std::uint64_t ends;
};

void StreamHold::sleep(void* sleeper) {
  const std::unique_ptr<Sleeper> self(static_cast<Sleeper*>(sleeper));
  StreamHold& hold = self->hold;
  std::unique_lock lock(hold.mutex_);
  for (auto now = os::now_ns(); hold.ends_ == self->ends && now < self->until_ns;
       now = os::now_ns()) {
    if (now >= hold.blocked_from_ns_) return hold.end_while_locked();
    const std::uint64_t left = std::min(self->until_ns, hold.blocked_from_ns_) - now;
    hold.ended_.wait_for(lock, std::chrono::nanoseconds(left));
  }
}

void StreamHold::reset() {
  end();
  const std::lock_guard lock(mutex_);
  has_ended_early_ = has_several_threads_ = has_several_streams_ = false;
  working_thread_ = {};
  working_stream_ = nullptr;
  holds_ = 0;
}

void StreamHold::begin(CUstream stream, std::uint64_t until_ns) {
  const bool is_blocking = keeps_step_with_legacy(driver_, stream);
  std::unique_lock lock(mutex_);
  has_rival_ = os::now_ns() < until_ns_;  // Two streams are then held, and end in their order.
  ++holds_;
  stream_ = stream;
  is_blocking_stream_ = is_blocking;
  until_ns_ = until_ns;
  auto* sleeper = new Sleeper{*this, until_ns, ends_};
  lock.unlock();
  const intercept::InternalCalls internal;
  if (driver_.call("cuLaunchHostFunc", stream, &sleep, sleeper) != CUDA_SUCCESS) delete sleeper;
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the host function deletes it.

void StreamHold::end() {
  const std::lock_guard lock(mutex_);
  end_while_locked();
}

void StreamHold::end_while_locked() {
  if (os::now_ns() < std::exchange(until_ns_, 0)) has_ended_early_ = true;
  ++ends_;
  ended_.notify_all();
}

CUstream StreamHold::held_stream() {
  const std::lock_guard lock(mutex_);
  return until_ns_ != 0 && os::now_ns() < until_ns_ ? stream_ : nullptr;
}

bool StreamHold::is_behind_hold(CUstream stream) {
  CUstream held = held_stream();
  if (held == nullptr || held == stream) return held != nullptr;
  if (held == CU_STREAM_LEGACY) return keeps_step_with_legacy(driver_, stream);
  const std::lock_guard lock(mutex_);
  return stream == CU_STREAM_LEGACY && is_blocking_stream_;
}

void StreamHold::note_work(CUstream stream) {
  const bool is_behind = is_behind_hold(stream);
  const std::lock_guard lock(mutex_);
  has_rival_ = has_rival_ || !is_behind;
  const auto previous = std::exchange(working_thread_, std::this_thread::get_id());
  if (previous != std::thread::id() && previous != working_thread_) has_several_threads_ = true;
  CUstream earlier = std::exchange(working_stream_, stream);
  if (stream == CU_STREAM_PER_THREAD || (earlier != nullptr && earlier != stream))
    has_several_streams_ = true;
}

bool StreamHold::may_be_overtaken() const {
  return has_rival_ ||
         (has_several_threads_ && (has_several_streams_ || holds_ <= holds_for_other_threads));
}

bool StreamHold::end_if_alone() {
  if (held_stream() == nullptr) return true;
  {
    const std::lock_guard lock(mutex_);
    if (may_be_overtaken()) return false;
  }
  end();
  return true;
}

CUresult StreamHold::end_if_blocked_in(intercept::Next call) {
  constexpr std::uint64_t longest_return_ns = 100'000;
  std::unique_lock lock(mutex_);
  if (!may_be_overtaken()) blocked_from_ns_ = os::now_ns() + longest_return_ns;
  ended_.notify_all();
  lock.unlock();
  const CUresult result = call();
  lock.lock();
  blocked_from_ns_ = UINT64_MAX;
  return result;
}

bool StreamHold::take_early_end() {
  const std::lock_guard lock(mutex_);
  return std::exchange(has_ended_early_, false);
}

}  // namespace gpuharness::shake
