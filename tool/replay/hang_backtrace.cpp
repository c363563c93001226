#include "tool/replay/hang_backtrace.hpp"

#include "common/protocol/secrets.hpp"
#include "tool/debugger/debugger.hpp"
#include "tool/debugger/tool_output.hpp"
#include "tool/replay/fault_pass.hpp"

namespace gpuharness::replay {
namespace {

class HangBacktrace : public FaultPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    const auto& fault = diagnosis.attempt.result.fault;
    if (!fault || !fault->is_hang() || fault->gpu_idle || !fault->process.empty()) return false;
    return diagnosis.occasion == Occasion::triage || follows_saved_fault(diagnosis);
  }

  std::optional<Quota> quota(const Diagnosis& /*diagnosis*/) const override {
    return Quota{quota_name, os::Seconds(3)};
  }

 private:
  void locate(Diagnosis& diagnosis) const override {
    results::Result& result = diagnosis.attempt.result;
    analysis::Fault& fault = *result.fault;
    begin_replays(diagnosis, "to find the line at which it hangs");
    const Replayer replayer(result, diagnosis.settings, diagnosis.time_limit);
    const auto interrupt = interrupt_for_hang(result);

    const os::ScratchDir scratch;
    settings::Settings unattended = diagnosis.settings;
    unattended.debug_script = scratch.path() / "where.gdb";
    os::write_file(unattended.debug_script,
                   "set width 0\nset filename-display absolute\nbacktrace\n");

    for (const Selection selection : {Selection::case_alone, Selection::original_order}) {
      if (selection == Selection::original_order) replayer.announce_earlier_cases();
      unattended.replay_limit = replayer.time_left();
      debugger::Debugger gdb(unattended);
      const auto end = gdb.launch(replayer.command(selection, interrupt), interrupt,
                                  describe_hung_kernel(result));
      diagnosis.attempt.save_file(
          "hang.txt", protocol::without_secrets_of(result.invocation.arguments, gdb.transcript()));
      if (end == debugger::SessionEnd::stopped_in_kernel) {
        add_backtrace(gdb.transcript(), fault);
        return;
      }
      const bool time_is_up = replayer.time_left() <= os::Seconds(0);
      fault.replay =
          time_is_up ? out_of_time : why_no_kernel_stop(end) + offer_of_earlier_cases(diagnosis);
      if (time_is_up || !replayer.has_earlier_cases() || !diagnosis.may_run_earlier_cases()) return;
    }
  }

  static const char* why_no_kernel_stop(debugger::SessionEnd end) {
    return end == debugger::SessionEnd::launch_not_reached
               ? "under cuda-gdb the replay did not get as far as the launch; see hang.txt"
               : "in the replay cuda-gdb found no kernel running; see hang.txt";
  }

  static void add_backtrace(const std::string& transcript, analysis::Fault& fault) {
    // Beside a known kernel, the candidates are the other unfinished work, and stay of interest.
    if (fault.kernel.empty()) fault.candidates.clear();
    debugger::tool_output::read_backtrace(transcript, fault);
    fault.replay = fault.line == 0 ? needs_lineinfo : "";
  }
};

const Registration<HangBacktrace> hang_backtrace(30);

}  // namespace

protocol::pass::InterruptKernel interrupt_for_hang(const results::Result& hung) {
  if (hung.fault->launch != 0) {
    return {.launch = hung.fault->launch, .after_seconds = 0.5, .wait_for_earlier_work = true};
  }
  // Without device records, any launch up to the last may be the one that hangs. The replay cannot
  // wait for earlier work then, and gives it longer to finish instead.
  return {.launch = hung.totals.launches, .after_seconds = 2.0, .wait_for_earlier_work = false};
}

std::string describe_hung_kernel(const results::Result& hung) {
  return "the kernel that " + hung.ref.name + " hangs in";
}

}  // namespace gpuharness::replay
