#pragma once

#include <map>
#include <memory>
#include <string>

#include "tool/results/leak_suspect.hpp"

namespace gpuharness::results {

/// The stage of the pipeline that looks for leaks. Whether a case's memory is ever freed is known
/// only when its process has ended, so this stage adds to results that have been saved already.
class LeakWatch {
 public:
  /// Takes every scope of the process in turn, whether it gets a result or not.
  void follow(const journal::Scope& scope, const journal::Names& names);

  /// Remembers a case that has ended with memory still allocated.
  void watch(const JudgedScope& judged, settings::Action action);

  struct Outcome {
    LeakSuspects to_confirm;  ///< Those whose rule is `warn` or `fail`, which asks for a replay.
    std::string write_error;
  };

  /// Adds an unconfirmed finding to each watched result whose memory was never freed. Call it when
  /// the process has ended and all of its results are on disk.
  Outcome finish(const journal::Names& names, CallStacks& stacks);

 private:
  analysis::KeptMemory memory_;
  std::map<journal::ScopeId, LeakSuspect> watched_;
  std::shared_ptr<const protocol::Invocation> invocation_;

  /// The latest scope in which a release may have gone unseen, or never have had its turn.
  journal::ScopeId last_doubtful_scope_ = 0;
  const char* doubt_ = "";
};

}  // namespace gpuharness::results
