#pragma once

#include <map>
#include <mutex>
#include <set>

#include "harness/instrument/sanitizer_switch.hpp"
#include "harness/intercept/process_state.hpp"

namespace gpuharness::debughooks {

/// GPUHARNESS_SANITIZE_LAUNCHES. It lets compute-sanitizer check only the first few launches of
/// each kernel and shape in a case, and notes how many others were passed over. Once the process
/// has made a graph, all launches are checked, because a graph may fault if its modules change.
class LaunchSampler : public intercept::Interceptor {
 public:
  LaunchSampler(intercept::ProcessState& process, instrument::SanitizerSwitch& checks,
                std::uint64_t checked_launches)
      : Interceptor(intercept::launch_calls | intercept::context_calls | intercept::memory_calls),
        process_(process),
        checks_(checks),
        checked_launches_(checked_launches) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;
  CUresult destroy_context(const intercept::DestroyContextCall& call,
                           intercept::Next next) override;
  void prepare_graph(CUgraph graph) override;
  void begin_case(const std::string& name, bool is_replay_target) override;
  void end_case() override;

 private:
  bool wait_until_idle();
  void turn_on(CUmodule module);

  intercept::ProcessState& process_;
  instrument::SanitizerSwitch& checks_;
  const std::uint64_t checked_launches_;
  std::mutex mutex_;
  std::map<std::tuple<CUfunction, journal::Dim3, journal::Dim3>, std::uint64_t> launches_of_shape_;
  std::set<CUmodule> turned_off_;
  bool has_waited_in_vain_ = false;
  bool has_graph_ = false;
  std::uint64_t launches_ = 0;
  std::uint64_t passed_over_ = 0;
  std::uint64_t missed_ = 0;  ///< Of those passed over, the ones that should have been checked.
  std::uint64_t checked_anyway_ = 0;
};

}  // namespace gpuharness::debughooks
