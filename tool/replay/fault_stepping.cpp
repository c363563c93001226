// Finds the launch that faults. Launches are asynchronous, so a trace gives only candidates. This
// pass replays the case and waits for the device around each launch.

#include "tool/debugger/tool_output.hpp"
#include "tool/replay/fault_pass.hpp"

namespace gpuharness::replay {
namespace {

/// Describes the fault of a replay that faulted in a known launch.
analysis::Fault fault_in_launch(const ReplayResult& stepped) {
  const journal::Scope& scope = *stepped.scope;
  analysis::Fault fault{.error = stepped.names.text(scope.fault->error),
                        .launch = scope.fault->launch};
  const journal::Launch& last = scope.last_launches.back();
  if (last.is_graph != 0 && last.number == fault.launch) {
    // Stepping cannot tell which of a graph's kernels it was.
    fault.candidates = {stepped.names.kernel(last)};
  } else {
    fault.kernel = debugger::kernel_of(scope, stepped.names, fault.launch);
  }
  debugger::tool_output::read_assertion(stepped.output, fault);
  return fault;
}

class FaultStepping : public FaultPass {
 public:
  /// `gpuharness triage` also tries a case that has no recorded fault.
  bool applies(const Diagnosis& diagnosis) const override {
    const auto& fault = diagnosis.attempt.result.fault;
    if (fault && fault->is_hang()) return false;
    return diagnosis.occasion == Occasion::triage || follows_saved_fault(diagnosis);
  }

  std::optional<Quota> quota(const Diagnosis& /*diagnosis*/) const override {
    return Quota{quota_name, os::Seconds(1)};
  }

 private:
  void locate(Diagnosis& diagnosis) const override {
    results::Result& result = diagnosis.attempt.result;
    begin_replays(diagnosis, "to find the kernel that faulted");
    const auto replayer =
        std::make_shared<const Replayer>(result, diagnosis.settings, diagnosis.time_limit);
    const auto recurs = [&](const ReplayResult& replay) {
      return replay.faulted() || (!result.fault && result.went_wrong() && replay.needs_attention());
    };
    const ReplayResult stepped = diagnosis.may_run_earlier_cases()
                                     ? replayer->reproduce(recurs, protocol::pass::Step{})
                                     : replayer->run(Selection::case_alone, protocol::pass::Step{});
    if (stepped.faulted() && stepped.scope->fault->launch != 0) {
      analysis::Fault found = with_recorded_error(fault_in_launch(stepped), result.fault);
      if (stepped.is_of_child) found.process = result.fault->process;
      result.fault = std::move(found);
      diagnosis.reproduced_fault = {replayer, stepped.selection};
    } else if (result.fault) {
      const auto why_unknown = why_inconclusive(stepped);
      diagnosis.failure_did_not_recur = !why_unknown;
      result.fault->replay =
          why_unknown.value_or(why_no_fault(stepped, result)) + offer_of_earlier_cases(diagnosis);
    } else {
      const bool launched = stepped.scope && stepped.scope->tally.launches > 0;
      const std::string advice = launched ? "; --under memcheck looks closer" : "";
      os::say(STDOUT_FILENO,
              why_inconclusive(stepped).value_or("the replay shows no device fault" + advice));
    }
  }

  /// One bad access can give different errors. The trace names the recorded one, so that stays.
  static analysis::Fault with_recorded_error(analysis::Fault found,
                                             const std::optional<analysis::Fault>& recorded) {
    if (recorded && recorded->error != found.error) {
      add_remark(found, "in the replay the error was " + found.error);
      found.error = recorded->error;
    }
    return found;
  }

  /// Gives nothing if the replay ran the whole case without a fault.
  static std::optional<std::string> why_inconclusive(const ReplayResult& stepped) {
    if (!stepped.exit) return out_of_time;
    if (auto why = stepped.why_case_did_not_run()) return why;
    if (stepped.faulted()) return "in the replay the fault did not come from a kernel launch";
    if (!stepped.scope->end) return "the replay ended during the case, " + stepped.ending();
    return std::nullopt;
  }

  static std::string why_no_fault(const ReplayResult& stepped, const results::Result& original) {
    if (!original.fault->process.empty())
      return "no child faulted in the replay, which follows only the programs that the first "
             "process itself starts";
    const std::uint64_t launches = stepped.scope ? stepped.scope->tally.launches : 0;
    if (launches < original.totals.launches) {
      return "the fault did not recur, but the replay made only " + std::to_string(launches) +
             " of the case's " + os::counted(original.totals.launches, "launch", "launches");
    }
    const char* rival = original.recorded_settings().rival_of_cupti();
    return "the fault did not recur with a wait after each launch; possible causes are a race "
           "between streams or threads, data that differs from run to run, and " +
           (rival != nullptr ? std::string("the patching of kernels by ") + rival
                             : "CUPTI's tracing, which the replay is without");
  }
};

const Registration<FaultStepping> fault_stepping(10);

}  // namespace
}  // namespace gpuharness::replay
