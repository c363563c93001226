#include "tool/ctest/gate/gate.hpp"

#include <unistd.h>

#include "common/os/spawn.hpp"
#include "common/protocol/ctest_variables.hpp"
#include "common/settings/origin.hpp"
#include "tool/ctest/gate/gated_run.hpp"
#include "tool/ctest/gate/gpu_lock.hpp"
#include "tool/ctest/gate/reruns.hpp"
#include "tool/results/own_files.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::ctest {
namespace {

std::optional<std::string> gate_variable(const std::string& ending) {
  return os::env(gate_variable_prefix + ending);
}

std::optional<os::Seconds> timeout_of_gated_test() {
  const auto seconds = os::to_double(os::env(protocol::ctest_timeout_variable).value_or(""));
  if (!seconds || !(*seconds > 0) || gate_variable("NO_TIMEOUT")) return std::nullopt;
  return os::Seconds(*seconds);
}

bool counts_as_failure(const support::Exit& exit) {
  const bool is_skip = exit.signal == 0 && gate_variable("SKIP_CODE") == std::to_string(exit.code);
  return !exit.ok() && !is_skip;
}

/// A test that this one starts may run a ctest of its own, whose gates must not see these.
support::Command command_of_gated_test(const os::Strings& words) {
  support::Command command{.program = words.front(), .argv = words};
  std::erase_if(command.environment,
                [](const auto& entry) { return entry.first.starts_with(gate_variable_prefix); });
  return command;
}

class Gate {
 public:
  /// Starts the test as soon as no other has the GPUs to itself.
  Gate(const settings::CtestRun& run, std::string key, std::string name, const os::Strings& command)
      : run_(run),
        key_(std::move(key)),
        name_(std::move(name)),
        command_(command_of_gated_test(command)),
        lock_(note("lock")),
        timeout_(timeout_of_gated_test(), note("timed-" + key_), !gate_variable("NO_WAIT")) {
    const bool may_use_gpu = !gate_variable("NO_GPU");
    if (may_use_gpu && !lock_.try_to_share() && timeout_.take_over()) {
      lock_.wait_to_share();
      timeout_.restart();
    }
    lock_.begin_run(may_use_gpu);
    first_.emplace(command_, gate_variable("NO_RERUN") ? os::Path() : log_, timeout_);
  }

  support::Exit finish() {
    const support::Exit exit = first_->wait();
    unlink(log_.c_str());
    const bool may_be_crowded_out = counts_as_failure(exit) && !first_->was_cut_short() &&
                                    first_->refusals().any_unanswered() && lock_.was_shared();
    try {
      if (may_be_crowded_out) return run_again(exit);
    } catch (const std::exception& error) {
      first_->end_line();
      os::say(STDOUT_FILENO, std::string("the test cannot run again alone: ") + error.what());
    }
    first_->release_output();
    return exit;
  }

 private:
  os::Path note(const std::string& name) const { return run_.notes() / (gate_note_prefix + name); }

  support::Exit run_again(const support::Exit& first_exit) {
    const Refusals& refusals = first_->refusals();
    const std::set<std::string> failed_earlier = refusals.failed_earlier();
    std::set<std::string> settled = refusals.passed();
    settled.insert(failed_earlier.begin(), failed_earlier.end());

    // Only the cases of a batch are known not to depend on each other.
    std::optional<os::Strings> rest_of_batch;
    if (os::env(settings::batch_variable)) rest_of_batch = batch_without(command_.argv, settled);
    if (rest_of_batch) {
      command_.argv = *rest_of_batch;
    } else if (failed_earlier.empty()) {
      settled.clear();
    } else {
      first_->release_output();
      return first_exit;  // The test fails whatever a second run shows.
    }

    first_->end_line();
    if (!timeout_.take_over()) {
      record_rerun(run_, {name_, Rerun::could_not_wait});
      throw std::runtime_error("it was refused GPU memory, but CTest would time it as it waited");
    }
    os::say(STDOUT_FILENO,
            "the test did not pass after it was refused GPU memory while other "
            "tests ran, so it runs again alone");
    const os::Path first_output = keep_first_output(run_, key_, first_->held_output());
    lock_.wait_to_be_alone();
    lock_.begin_run(/*may_use_gpu=*/true);
    timeout_.restart();
    command_.environment[protocol::alone_variable] = "1";
    GatedRun second(command_, {}, timeout_);
    // The summary and the reports would otherwise show a failure that CTest does not.
    for (const auto& [name, folder] : refusals.results()) {
      if (!settled.contains(name)) results::remove_attempt(folder);
    }
    const support::Exit exit = second.wait();
    second.release_output();

    const Rerun::Outcome outcome = counts_as_failure(exit) ? Rerun::failed : Rerun::passed;
    record_rerun(run_, {name_, outcome, !lock_.was_shared(), first_output});
    // The first exit status may be that of a crash which the refusal caused.
    return failed_earlier.empty() || outcome == Rerun::failed ? exit : support::Exit{.code = 1};
  }

  settings::CtestRun run_;
  std::string key_;
  std::string name_;
  support::Command command_;
  GpuLock lock_;
  TestTimeout timeout_;
  os::Path log_ = note("refusals-" + std::to_string(getpid()));
  std::optional<GatedRun> first_;
};

/// Lets the test run as CTest would have started it.
[[noreturn]] void replace_gate_with(const os::Strings& command) {
  pthread_sigmask(SIG_SETMASK, &support::original_signal_mask(), nullptr);
  execvp(command.front().c_str(), os::argument_vector(command).data());
  os::say(STDERR_FILENO,
          "cannot run " + command.front() + ": " + std::generic_category().message(errno));
  // An exit code would count as a pass for a test with WILL_FAIL.
  support::die_by(SIGABRT);
}

}  // namespace

int run_gate(const os::Strings& words) {
  if (words.size() < 3) throw std::runtime_error("usage: gpuharness gate KEY NAME COMMAND...");
  const os::Strings command(words.begin() + 2, words.end());
  support::hold_signals();
  std::optional<Gate> gate;
  try {
    if (const auto run = settings::CtestRun::current()) {
      gate.emplace(*run, words[0], words[1], command);
    }
  } catch (const std::exception& error) {
    os::say(STDERR_FILENO,
            std::string("this test will not run again if it lacks GPU memory: ") + error.what());
  }
  if (!gate) replace_gate_with(command);

  const support::Exit exit = gate->finish();
  if (exit.signal != 0) support::die_by(exit.signal);
  return exit.code;
}

}  // namespace gpuharness::ctest
