#pragma once

#include <gpuharness/detail/runtime.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/protocol/messages.hpp"

namespace gpuharness::listeners {

/// Which cases this process runs, when it is a rerun, a replay, or resumes another's work.
class CasePicker {
 public:
  void only(const std::string& name) { only_ = name; }
  void replay(const protocol::CaseRef& target);
  void resume(protocol::Resume resume);

  int iterations_left(int iterations) const {
    return resume_.resumed ? resume_.iterations : iterations;
  }
  void begin_iteration(int iteration) { iteration_ = iteration; }
  bool is_replay_target(const std::string& name) const;

  /// As detail::wants_case and detail::recall.
  bool wants(const std::string& name);
  const detail::Outcome* recall(const std::string& name);

 private:
  const protocol::CaseResult* settled(const std::string& name) const;

  std::string only_;
  int iteration_ = 0;
  std::optional<protocol::CaseRef> target_;
  bool before_first_ = false;
  bool past_target_ = false;
  protocol::Resume resume_;
  std::map<std::string, const protocol::CaseResult*> settled_;

  std::vector<detail::Part> parts_;
  std::vector<const char*> properties_;
  detail::Outcome recalled_{};
};

protocol::CaseResult copy_of(const std::string& name, const detail::Outcome& outcome);

}  // namespace gpuharness::listeners
