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

  void run(Diagnosis& diagnosis) const override {
    FaultPass::run(diagnosis);
    if (diagnosis.attempt.result.fault) return;
    os::say(STDOUT_FILENO, "the replay shows no device fault; --under memcheck looks closer");
  }

 private:
  void locate(Diagnosis& diagnosis) const override {
    results::Result& result = diagnosis.attempt.result;
    const auto replayer =
        std::make_shared<const Replayer>(result, diagnosis.settings, diagnosis.time_limit);
    const ReplayResult stepped =
        replayer->reproduce(&ReplayResult::faulted, protocol::pass::Step{});
    if (stepped.faulted() && stepped.scope->fault->launch != 0) {
      result.fault = fault_in_launch(stepped);
      diagnosis.reproduced_fault = {replayer, stepped.selection};
    } else if (result.fault) {
      result.fault->replay = why_no_launch_was_found(stepped);
    }
  }

  static const char* why_no_launch_was_found(const ReplayResult& stepped) {
    if (!stepped.exit) return out_of_time;
    if (stepped.faulted()) return "in the replay the fault did not come from a kernel launch";
    return "the fault did not recur with a wait after each launch, which points to a race between "
           "streams or threads";
  }
};

const Registration<FaultStepping> fault_stepping(10);

}  // namespace
}  // namespace gpuharness::replay
