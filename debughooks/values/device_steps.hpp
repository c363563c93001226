#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "common/protocol/value_passes.hpp"
#include "harness/intercept/allocation_tracker.hpp"

namespace gpuharness::debughooks {

namespace trace = protocol::trace;

/// An allocation, a launch, a copy or a memset. Exactly one of its pointers is set.
struct Step {
  std::uint64_t number = 0;
  bool is_in_case = false;
  const intercept::AllocationCall* allocation = nullptr;
  const intercept::LaunchCall* launch = nullptr;
  const intercept::CopyCall* copy = nullptr;
};

/// One task of the pass TraceValue. It is called by one thread at a time.
class StepObserver {
 public:
  virtual ~StepObserver() = default;
  virtual void before(const Step& /*step*/) {}
  /// The step has succeeded, but the device may still be working on it.
  virtual void after(const Step& /*step*/) {}
  virtual void note_variable(const intercept::FoundVariable& /*variable*/) {}
  virtual void before_release(std::uint64_t /*address*/) {}
  /// It is called once, on the failing thread if there is one, and nothing is called afterwards.
  virtual void finish(trace::Report& /*report*/) {}
};

/// Numbers the steps of a replay and shows them to its observers, up to the first failed assertion
/// of the case. It then writes the report, and lets the case go on to its tear-down.
class DeviceSteps : public intercept::Interceptor {
 public:
  explicit DeviceSteps(const protocol::pass::TraceValue& request)
      : Interceptor(intercept::launch_calls | intercept::memory_calls | intercept::copy_calls),
        report_file_(request.report_file),
        assertion_line_(request.assertion_line) {}

  template <class Observer, class... Args>
  Observer& add(Args&&... args) {
    observers_.push_back(std::make_unique<Observer>(std::forward<Args>(args)...));
    return static_cast<Observer&>(*observers_.back());
  }

  CUresult allocate(const intercept::AllocationCall& call, intercept::Next next) override {
    return call.is_addressable ? take_step({.allocation = &call}, next) : next();
  }
  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override {
    return take_step({.launch = &call}, next);
  }
  CUresult copy(const intercept::CopyCall& call, intercept::Next next) override {
    return take_step({.copy = &call}, next);
  }
  CUresult release(const intercept::ReleaseCall& call, intercept::Next next) override;

  void begin_case(const std::string& /*name*/, bool is_replay_target) override {
    in_target_ = is_replay_target;
  }
  void end_case() override;
  void note_variable(const intercept::FoundVariable& variable) override;
  void note_failure(const intercept::FailedAssertion& failure) override;

 private:
  CUresult take_step(Step step, intercept::Next next);
  void finish();
  void write_report();

  std::string report_file_;
  int assertion_line_;
  trace::Report report_;
  std::vector<std::unique_ptr<StepObserver>> observers_;
  std::recursive_mutex mutex_;
  std::uint64_t steps_ = 0;
  std::set<pid_t> launching_threads_;
  std::atomic<bool> in_target_{false};
  std::atomic<bool> finished_{false};
  unsigned failures_ = 0;
  std::size_t message_bytes_ = 0;
};

}  // namespace gpuharness::debughooks
