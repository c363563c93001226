#include "harness/shake/shaker.hpp"

namespace gpuharness::shake {

CUresult Shaker::allocate(const intercept::AllocationCall& /*call*/, intercept::Next next) {
  const CUresult result = next();
  side_stream.finish();
  return result;
}

void Shaker::begin_case(const std::string& name, bool is_replay_target) {
  constexpr std::uint64_t spreads_seeds = 0x9e3779b97f4a7c15;
  seed_of_case_ = settings.seed.value_or(0) * spreads_seeds + os::stable_hash(name);
  no_wait_before_ns_ = 0;
  disturbances.begin_case(is_replay_target);
  hold.reset();
}

void Shaker::end_case() {
  disturbances.end_case();
  hold.reset();
}

bool Shaker::may_wait_before(CUstream stream) {
  return hold.held_stream() == nullptr || (hold.is_behind_hold(stream) && hold.end_if_alone());
}

bool Shaker::wait_until_idle(os::Seconds limit) {
  if (process.stream_captures.maybe_active() || os::now_ns() < no_wait_before_ns_) return false;
  const intercept::InternalCalls internal;
  CUcontext context = nullptr;
  driver.current_context(&context);
  if (context == nullptr) return false;
  const auto result = process.wait_for_context(context, limit);
  if (!result) no_wait_before_ns_ = os::now_ns() + static_cast<std::uint64_t>(limit.count() * 1e10);
  return result == CUDA_SUCCESS;
}

void Shaker::note_left_alone(std::atomic<std::uint64_t>& count, const char* one, const char* many,
                             const std::string& why) {
  if (const std::uint64_t left = count.exchange(0))
    process.journal.notice(journal::NoticeKind::remark, os::counted(left, one, many) + " " + why);
}

}  // namespace gpuharness::shake
