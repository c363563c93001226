// Adds the source line to a fault in a program that compute-sanitizer refuses, by running to the
// fault under cuda-gdb. It draws on no quota, because it continues the earlier passes.

#include "common/protocol/secrets.hpp"
#include "tool/debugger/debugger.hpp"
#include "tool/debugger/tool_output.hpp"
#include "tool/replay/fault_pass.hpp"

namespace gpuharness::replay {
namespace {

class FaultBacktrace : public FaultPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    return diagnosis.reproduced_fault && diagnosis.reproduced_fault->sanitizer_was_disabled;
  }

 private:
  void locate(Diagnosis& diagnosis) const override {
    results::Result& result = diagnosis.attempt.result;
    const auto& reproduced = *diagnosis.reproduced_fault;
    const os::ScratchDir scratch;
    settings::Settings unattended = diagnosis.settings;
    unattended.replay_limit = reproduced.replayer->time_left();
    unattended.debug_script = scratch.path() / "where.gdb";
    os::write_file(unattended.debug_script,
                   "set width 0\nset filename-display absolute\ncontinue\nbacktrace\n");

    const protocol::pass::StopAtLaunch stop{.launch = result.fault->launch,
                                            .description = "the launch that faults"};
    debugger::Debugger gdb(unattended);
    gdb.launch(reproduced.replayer->command(reproduced.selection, stop), stop, stop.description);
    const std::string transcript =
        protocol::without_secrets_of(result.invocation.arguments, gdb.transcript());
    diagnosis.attempt.save_file("fault.txt", transcript);

    // Any other stop would be on the host, or at the kernel's entry.
    const auto exception = transcript.find("CUDA_EXCEPTION");
    if (exception == std::string::npos) {
      return add_remark(*result.fault, "cuda-gdb did not stop at the fault; see fault.txt");
    }
    debugger::tool_output::read_backtrace(transcript.substr(exception), *result.fault);
    add_remark(*result.fault,
               result.fault->line == 0
                   ? needs_lineinfo
                   : "the line is where cuda-gdb stopped, at or just after the fault");
  }
};

const Registration<FaultBacktrace> fault_backtrace(25);

}  // namespace
}  // namespace gpuharness::replay
