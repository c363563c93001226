#pragma once

#include <functional>

#include "common/settings/settings.hpp"
#include "harness/intercept/process_state.hpp"
#include "harness/shake/disturbances.hpp"
#include "harness/shake/side_stream.hpp"
#include "harness/shake/streams/stream_hold.hpp"

namespace gpuharness::shake {

/// What shaking needs from the session. Any of these may be empty.
struct SessionHooks {
  /// As capture::Capture::record_memory().
  std::function<bool(const journal::Memory&, CUcontext)> record_memory;
  /// Has the case run again in a process with these variables. It returns only if that cannot be.
  std::function<void(const os::Variables&, const std::string& why)> restart;
};

/// What the kinds of shaking share. It is a link in the chain, so that it hears of cases.
class Shaker : public intercept::Interceptor {
 public:
  /// It outlasts the time slices of other processes on the same GPU.
  static constexpr os::Seconds usual_patience{0.25};

  Shaker(intercept::ProcessState& process, const intercept::Driver& driver,
         const settings::Settings& settings, SessionHooks session = {},
         protocol::pass::Reshake request = {})
      : Interceptor(intercept::memory_calls),
        process(process),
        driver(driver),
        settings(settings),
        session(std::move(session)),
        disturbances(process.journal, std::move(request)) {}

  /// Waits once for all that the links after it have written into a new allocation.
  CUresult allocate(const intercept::AllocationCall& call, intercept::Next next) override;
  void begin_case(const std::string& name, bool is_replay_target) override;
  void end_case() override;

  /// Gives the seed mixed with the case's name. A failure can so be repeated without the cases that
  /// ran before it.
  std::uint64_t seed_of_case() const { return seed_of_case_; }

  /// Whether a wait before work in `stream` would spoil no race that `streams` is provoking. It
  /// ends a hold that this work is behind anyway.
  bool may_wait_before(CUstream stream);

  /// Waits for the calling thread's context, which patching code or loading it would do without a
  /// limit. A kernel may be waiting for the program to go on. So after a wait in vain this returns
  /// false at once, for ten times as long.
  bool wait_until_idle(os::Seconds limit = usual_patience);

  /// Notes in the result how much of the case one kind of shaking had to leave alone, if anything.
  void note_left_alone(std::atomic<std::uint64_t>& count, const char* one, const char* many,
                       const std::string& why);

  intercept::ProcessState& process;
  const intercept::Driver& driver;
  const settings::Settings settings;
  const SessionHooks session;
  Disturbances disturbances;
  SideStream side_stream{driver};
  StreamHold hold{driver};
  intercept::CallStacks stacks;

 private:
  std::atomic<std::uint64_t> seed_of_case_{0};
  std::atomic<std::uint64_t> no_wait_before_ns_{0};
};

}  // namespace gpuharness::shake
