#pragma once

#include <unistd.h>

#include <string>

#include "tool/replay/pass.hpp"

namespace gpuharness::replay {

/// The base of the passes that look for the kernel and line of a device fault or a hang. They add
/// to the result's `fault`, and leave its status and trace alone. If one is skipped or fails, the
/// fault's `replay` member says why.
class FaultPass : public ReplayPass {
 public:
  void run(Diagnosis& diagnosis) const override {
    auto& fault = diagnosis.attempt.result.fault;
    try {
      locate(diagnosis);
    } catch (const std::exception& error) {
      const std::string message = std::string("the replay failed: ") + error.what();
      if (fault) {
        add_remark(*fault, message);
      } else {
        os::say(STDERR_FILENO, message);
      }
    }
    if (fault) diagnosis.result_changed = true;
  }

  void skip(Diagnosis& diagnosis, const std::string& why) const override {
    diagnosis.attempt.result.fault->replay = why;
    diagnosis.result_changed = true;
  }

 protected:
  static constexpr const char* quota_name = "faults";
  static constexpr const char* out_of_time =
      "the replay ran out of time; `gpuharness triage` takes longer";
  static constexpr const char* needs_lineinfo = "nvcc -lineinfo would add the source line";

  /// Whether a case has just faulted or hung, and has a folder in which to keep what is found.
  static bool follows_saved_fault(const Diagnosis& diagnosis) {
    return diagnosis.occasion == Occasion::before_verdict && diagnosis.attempt.result.fault &&
           diagnosis.scope->saved;
  }

  /// Adds to what an earlier pass has said about its replay.
  static void add_remark(analysis::Fault& fault, const std::string& remark) {
    fault.replay += fault.replay.empty() ? remark : "; " + remark;
  }

  /// Nobody asked for a replay that follows a case, so the user is told of it. Whatever an earlier
  /// replay has said is out of date.
  static void begin_replays(Diagnosis& diagnosis, const char* purpose) {
    results::Result& result = diagnosis.attempt.result;
    if (result.fault) result.fault->replay.clear();
    if (diagnosis.occasion != Occasion::before_verdict) return;
    os::say(STDOUT_FILENO, "replaying " + result.ref.name + " in a fresh process, " + purpose);
  }

  /// Continues the remark on a replay that showed nothing, if a wider one was not allowed.
  static std::string offer_of_earlier_cases(const Diagnosis& diagnosis) {
    const bool has_earlier_cases = diagnosis.attempt.result.can_run_earlier_cases();
    if (!has_earlier_cases || diagnosis.may_run_earlier_cases()) return {};
    return "; the replay left out the earlier cases of its process, and `gpuharness triage` can "
           "run them too";
  }

  /// Does the work of run(). It may throw.
  virtual void locate(Diagnosis& diagnosis) const = 0;
};

}  // namespace gpuharness::replay
