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
      fault.replay = "compute-sanitizer is not installed; it would add the line and address";
      return;
    }
    const auto& [replayer, selection] = *diagnosis.reproduced_fault;
    const ReplayResult checked =
        replayer->run(selection, protocol::pass::Step{},
                      {*sanitizer, "--show-backtrace=device", "--report-api-errors=no",
                       "--strip-paths=no", "--print-limit=1"});
    os::write_file(diagnosis.attempt.folder / "sanitizer.txt", checked.output);
    add_report(checked, fault);
  }

  static void add_report(const ReplayResult& checked, analysis::Fault& fault) {
    // compute-sanitizer also stops at bad accesses that the hardware lets pass, and such an access
    // may be another kernel's.
    if (checked.faulted() && checked.scope->fault->launch != fault.launch) {
      fault.replay = "compute-sanitizer stops at an error in an earlier launch; see sanitizer.txt";
      return;
    }
    if (!debugger::tool_output::read_sanitizer(checked.output, fault)) {
      fault.replay =
          checked.exit ? "compute-sanitizer names no line; see sanitizer.txt" : out_of_time;
      return;
    }
    if (!fault.kernel.empty()) fault.candidates.clear();
    if (fault.line == 0) fault.replay = needs_lineinfo;
  }
};

const Registration<SanitizerReport> sanitizer_report(20);

}  // namespace
}  // namespace gpuharness::replay
