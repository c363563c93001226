#pragma once

#include <string>

#include "tool/replay/replayer.hpp"
#include "tool/results/leak_suspect.hpp"

/// Tells leaks from workspaces. A pool or a lazily made workspace allocates only the first time
/// that a case runs, so this replay runs all suspects of a program twice in one fresh process. It
/// is about many attempts and follows the whole program, so it is no ReplayPass.
namespace gpuharness::replay {

/// The names of the suspects' cases, each once, in the order in which they first ran.
os::Strings case_names_of(const results::LeakSuspects& suspects);

/// Runs the replay. `suspects` must be of one program. Throws as Replayer::run() does.
ReplayResult replay_leak_suspects(const results::LeakSuspects& suspects,
                                  const settings::Settings& settings, os::Seconds time_limit);

/// What that replay shows about each case.
class LeakCheck {
 public:
  explicit LeakCheck(const ReplayResult& replay);

  struct Answer {
    std::string why_unknown;  ///< It is empty if the replay has settled the question.
    analysis::KeptAllocations leaked;
  };
  Answer about(const results::LeakSuspect& suspect) const;

  /// The stacks of the leaked allocations.
  const results::CallStacks& stacks() const { return stacks_; }

 private:
  analysis::KeptAllocations left_by(const CaseExecution& execution) const;

  std::string why_nothing_is_known_;
  analysis::KeptMemory memory_;
  std::map<std::string, std::vector<CaseExecution>> executions_;
  std::map<journal::ScopeId, analysis::KeptAllocations> kept_;
  results::CallStacks stacks_;
};

}  // namespace gpuharness::replay
