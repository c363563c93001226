#pragma once

#include "harness/shake/shaker.hpp"
#include "harness/shake/streams/delay_schedule.hpp"

namespace gpuharness::shake {

/// GPUHARNESS_SHAKE=streams. It holds a stream back just before the program's own launch, copy or
/// memset.
class StreamDelays : public intercept::Interceptor {
 public:
  explicit StreamDelays(Shaker& shaker)
      : Interceptor(intercept::launch_calls | intercept::transfer_calls | intercept::wait_calls |
                    intercept::memory_calls),
        shaker_(shaker) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;
  CUresult transfer(const intercept::TransferCall& call, intercept::Next next) override;
  CUresult release(const intercept::ReleaseCall& call, intercept::Next next) override;
  CUresult wait(const intercept::WaitCall& call, intercept::Next next) override;
  void forget_stream(CUstream stream) override;

  void begin_case(const std::string& name, bool is_replay_target) override;

 private:
  struct Work {
    CUstream stream;
    journal::Operation operation;
    std::uint64_t bytes = 0;
    const intercept::LaunchCall* launch = nullptr;
    bool blocks_host = false;  ///< Its call returns only when it is done, so a hold shows nothing.
  };

  CUresult run(const Work& work, intercept::Next next);
  std::uint64_t hold_until(const Work& work, std::uint64_t number);
  void catch_up_if_asked(std::uint64_t moment);

  Shaker& shaker_;
  DelaySchedule schedule_;
  std::atomic<CUstream> destroyed_stream_{nullptr};  ///< The held one, if it has been destroyed.
};

}  // namespace gpuharness::shake
