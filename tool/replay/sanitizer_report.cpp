// Adds the source line, thread and address to a fault that an earlier pass has reproduced, by
// stepping through the case once more under compute-sanitizer. It draws on no quota, because it
// continues that earlier pass.

#include "tool/debugger/tool_output.hpp"
#include "tool/debugger/tools.hpp"
#include "tool/replay/fault_pass.hpp"

namespace gpuharness::replay {
namespace {

class SanitizerReport : public FaultPass {
 public:
  /// A fault that has its detail already is a failed assert, for which the CUDA driver has printed
  /// the line and thread.
  bool applies(const Diagnosis& diagnosis) const override {
    return diagnosis.reproduced_fault && diagnosis.attempt.result.fault->detail.empty();
  }

 private:
  void locate(Diagnosis& diagnosis) const override {
    analysis::Fault& fault = *diagnosis.attempt.result.fault;
    const auto sanitizer = debugger::find_cuda_tool("compute-sanitizer");
    if (!sanitizer) {
      add_remark(fault, "compute-sanitizer is not installed; it would add the line and address");
      return;
    }
    auto& [replayer, selection, was_disabled] = *diagnosis.reproduced_fault;
    const ReplayResult checked =
        replayer->run(selection, protocol::pass::Step{},
                      {*sanitizer, "--show-backtrace=device", "--report-api-errors=no",
                       "--strip-paths=no", "--print-limit=1", "--target-processes=all"});
    diagnosis.attempt.save_file("sanitizer.txt", checked.output);
    was_disabled =
        checked.output.find("CUDA initialized before the Sanitizer") != std::string::npos;
    if (was_disabled)
      return add_remark(fault, "compute-sanitizer turns itself off when CUDA starts before main");
    add_report(checked, fault);
    // compute-sanitizer takes the pages around a guarded allocation for the allocation.
    if (diagnosis.attempt.result.recorded_settings().shaking(settings::Shake::bounds))
      fault.nearest_allocation.clear();
  }

  static void add_report(const ReplayResult& checked, analysis::Fault& fault) {
    // compute-sanitizer also stops at bad accesses that the hardware lets pass, and such an access
    // may be another kernel's.
    if (checked.faulted() && checked.scope->fault->launch != fault.launch) {
      add_remark(fault, "compute-sanitizer stops at an error in another launch; see sanitizer.txt");
      return;
    }
    if (!debugger::tool_output::read_sanitizer(checked.output, fault)) {
      add_remark(fault, why_no_report(checked));
      return;
    }
    if (!fault.kernel.empty()) fault.candidates.clear();
    if (fault.line == 0) add_remark(fault, needs_lineinfo);
    qualify_nearest_allocation(checked, fault);
  }

  static std::string why_no_report(const ReplayResult& checked) {
    if (!checked.exit) return out_of_time;
    return checked.why_case_did_not_run()
               ? "under compute-sanitizer the replay did not run the case; see sanitizer.txt"
               : "compute-sanitizer names no line; see sanitizer.txt";
  }

  /// compute-sanitizer measures from any block that it knows, and the CUDA driver has blocks of its
  /// own. The distance from one of those says nothing about the program's buffers.
  static void qualify_nearest_allocation(const ReplayResult& checked, analysis::Fault& fault) {
    const auto start = debugger::tool_output::nearest_allocation_start(fault);
    if (!start || checked.memory.holds(*start)) return;
    fault.nearest_allocation +=
        ", which the program was not seen to allocate: it may be the CUDA driver's own, or a "
        "__device__ variable";
  }
};

const Registration<SanitizerReport> sanitizer_report(20);

}  // namespace
}  // namespace gpuharness::replay
