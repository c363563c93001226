#pragma once

#include <array>
#include <atomic>

#include "common/journal/writer.hpp"
#include "common/protocol/shake_passes.hpp"
#include "harness/intercept/call_stacks.hpp"
#include "harness/intercept/calls.hpp"

namespace gpuharness::shake {

/// Numbers what each kind of shaking does in a case. A replay can then ask for a record of it, and
/// for only some of it. Outside such a replay everything is allowed, and nothing is recorded.
class Disturbances {
 public:
  Disturbances(journal::Writer& journal, protocol::pass::Reshake request)
      : journal_(journal), request_(std::move(request)) {}

  void begin_case(bool is_replay_target);
  void end_case() { in_target_ = false; }

  /// All that happens outside the replay's case has the number 0.
  std::uint64_t next_number(settings::Shake kind);

  bool is_studied(settings::Shake kind) const { return in_target_ && request_.studied == kind; }
  bool is_restricted(settings::Shake kind) const {
    return request_.is_restricted && request_.studied == kind;
  }
  bool allows(settings::Shake kind, std::uint64_t number) const;

  /// Adds the calling thread's stack. `launch` is null unless the operation is one.
  void record(settings::Shake kind, journal::Disturbance disturbance,
              const intercept::LaunchCall* launch = nullptr);

  /// Numbers a disturbance, records it if it is allowed, and returns whether it is.
  bool admit(settings::Shake kind, journal::Operation operation, std::uint64_t bytes,
             const intercept::LaunchCall* launch = nullptr);

  const protocol::pass::Reshake& request() const { return request_; }
  bool in_target() const { return in_target_; }

 private:
  journal::Writer& journal_;
  const protocol::pass::Reshake request_;
  intercept::CallStacks stacks_;
  std::atomic<bool> in_target_{false};
  std::array<std::atomic<std::uint64_t>, settings::shake_names.size()> counts_{};
};

}  // namespace gpuharness::shake
