#pragma once

#include "harness/intercept/driver.hpp"
#include "harness/intercept/interceptor.hpp"
#include "harness/shake/delay_schedule.hpp"

namespace gpuharness::shake {

/// GPUHARNESS_SHAKE=streams. It holds a stream back by queueing a host function that sleeps, just
/// before the program's own launch, copy or memset.
class StreamDelays : public intercept::Interceptor {
 public:
  StreamDelays(const intercept::Driver& driver, std::uint64_t seed)
      : Interceptor(intercept::launch_calls | intercept::transfer_calls),
        driver_(driver),
        seed_(seed) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;
  CUresult transfer(const intercept::TransferCall& call, intercept::Next next) override;

  /// A case's delays follow from the seed and the case's name alone, so a failure can be repeated
  /// without the cases that ran before it.
  void begin_case(const std::string& name, bool is_replay_target) override;

 private:
  void maybe_delay(CUstream stream, bool is_memset);

  const intercept::Driver& driver_;
  std::uint64_t seed_;
  DelaySchedule schedule_;
};

}  // namespace gpuharness::shake
