// Gives the host stack of a crash for `gpuharness triage`, by running to the signal under cuda-gdb.
// A signal handler in the test process would change how the case itself behaves.

#include "common/protocol/secrets.hpp"
#include "tool/debugger/tool_output.hpp"
#include "tool/debugger/tools.hpp"
#include "tool/replay/fault_pass.hpp"

namespace gpuharness::replay {
namespace {

/// Arguments are not printed, because they may hold secrets.
constexpr const char* crash_script = R"(set width 0
set filename-display absolute
set print address off
set print frame-arguments none
set print thread-events off
handle all nostop noprint pass
handle SIGSEGV SIGBUS SIGILL SIGFPE SIGABRT stop print
run
backtrace 100
)";

class CrashBacktrace : public FaultPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    const results::Result& result = diagnosis.attempt.result;
    return diagnosis.occasion == Occasion::triage && result.status == journal::Status::crashed &&
           !result.fault;
  }

 private:
  void locate(Diagnosis& diagnosis) const override {
    const os::Path gdb = debugger::find_cuda_gdb(diagnosis.settings);
    const Replayer replayer(diagnosis.attempt.result, diagnosis.settings, diagnosis.time_limit);
    for (const Selection selection : {Selection::case_alone, Selection::original_order}) {
      if (selection == Selection::original_order) replayer.announce_earlier_cases();
      const std::string transcript = protocol::without_secrets_of(
          diagnosis.attempt.result.invocation.arguments, run_to_signal(gdb, replayer, selection));
      diagnosis.attempt.save_file("crash.txt", transcript);
      if (const auto crash = debugger::tool_output::read_host_crash(transcript)) {
        diagnosis.remarks.push_back("under cuda-gdb the replay received " + crash->signal + " in:");
        for (const auto& frame : crash->frames) diagnosis.remarks.push_back("  " + frame);
        diagnosis.answered = true;
        diagnosis.failure_did_not_recur = false;
        return;
      }
      diagnosis.failure_did_not_recur = transcript.find(" exited normally]") != std::string::npos;
      if (!replayer.has_earlier_cases() || replayer.time_left() <= os::Seconds(0)) break;
    }
    diagnosis.remarks.push_back("cuda-gdb did not stop the replay at a crash; see " +
                                (diagnosis.attempt.folder / "crash.txt").string());
  }

  static std::string run_to_signal(const os::Path& gdb, const Replayer& replayer,
                                   Selection selection) {
    const os::ScratchDir scratch;
    const os::Path script = scratch.path() / "crash.gdb";
    const os::Path log = scratch.path() / "log";
    os::write_file(script, crash_script);
    const support::Command replay = replayer.command(selection, protocol::pass::UnderOtherTool{});
    os::Strings arguments = debugger::gdb_target_arguments(replay);
    arguments.insert(arguments.begin(), {"-nx", "-batch", "-x", script});
    support::run_logged(debugger::gdb_command(gdb, arguments, replay), log, replayer.time_left());
    return os::read_tail(log, 1 << 20);
  }
};

const Registration<CrashBacktrace> crash_backtrace(35);

}  // namespace
}  // namespace gpuharness::replay
