#include "tool/supervisor/two_pass_run.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "common/settings/origin.hpp"
#include "tool/supervisor/benchmark_list.hpp"
#include "tool/supervisor/test_process.hpp"
#include "tool/supervisor/unjournalled.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::supervisor {
namespace {

/// A timed loop repeats the same work, so a short stretch of its trace is enough.
constexpr const char* default_max_events_of_a_loop = "20000";

/// Sends whatever the supervisor prints to standard error, and returns the real standard output.
/// That may be JSON or CSV that another program reads, so only the timing pass may write to it.
os::Fd reserve_standard_output() {
  os::Fd real_output(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return real_output;
}

protocol::Counters counters_of(const results::Result& result) {
  const auto per_iteration = [&](std::uint64_t total) {
    return static_cast<double>(total) / static_cast<double>(result.benchmark->iterations);
  };
  return {.benchmark = result.ref.name,
          .gpu_time = per_iteration(result.totals.gpu_ns) / 1e9,
          .kernels = per_iteration(result.totals.kernels),
          .copied_bytes = per_iteration(result.totals.copied_bytes),
          .peak_device_bytes = static_cast<double>(result.totals.peak_device_bytes)};
}

std::string count_and_list(const os::Strings& benchmarks) {
  return os::counted(benchmarks.size(), "benchmark", "benchmarks") + ": " +
         os::printable(os::shorten(os::join(benchmarks, ", "), 2000));
}

class TwoPassRun {
 public:
  TwoPassRun(support::Command command, RunState& run)
      : command_(std::move(command)),
        run_(run),
        commands_(*run.driver->two_pass_commands()),
        settings_(settings::parse(run.two_pass_greeting->settings)) {
    run_.on_result = [this](const results::Result& result) { on_result(result); };
  }
  TwoPassRun(const TwoPassRun&) = delete;
  TwoPassRun& operator=(const TwoPassRun&) = delete;
  ~TwoPassRun() { run_.on_result = nullptr; }

  RunEnd run_passes() {
    if (run_.two_pass_greeting->in_mpi_job) return only_pass_of_a_rank();
    run_.benchmark_pass.names = list_.emplace(command_, commands_, settings_.replay_limit).names();
    const ProcessEnd captured = capture_pass();
    report_unreached_loops();
    if (captured.asked_to_end) return {.last_exit = captured.exit};
    return timing_pass();
  }

 private:
  /// A rank can call MPI_Init only once, so not even a listing may go before its one run.
  RunEnd only_pass_of_a_rank() {
    if (settings::this_origin(settings_).rank == 0) {
      os::say(STDERR_FILENO,
              "a benchmark in an MPI job can run only once, so it is timed as usual, without GPU "
              "counters, traces, shaking or a debugger");
    }
    return timing_pass();
  }

  void on_result(const results::Result& result) {
    if (result.went_wrong()) anything_failed_ = true;
    if (!result.benchmark) return;
    const std::string& name = result.ref.name;
    captured_.insert(name);
    has_seen_a_loop_ = true;
    const bool ended_its_process = result.fault || result.status == journal::Status::crashed;
    if (run_.benchmark_pass.timing && !ended_its_process) timed_.insert(name);
    if (ended_its_process) not_to_time_.insert(name);
    if (result.went_wrong()) run_.benchmark_pass.failed.push_back(name);
    if (result.status != journal::Status::passed) without_counters_.insert(name);
    if (!run_.benchmark_pass.timing && settings_.profiling()) add_counters(result);
  }

  void add_counters(const results::Result& result) {
    if (result.benchmark->iterations == 0) return;
    const std::string no_counters = "no GPU counters for " + result.ref.name + ": ";
    if (!result.capture.totals_exact) {
      run_.console.report_problem_once(no_counters + result.capture.reason);
    } else if (settings_.detail == settings::Detail::launches) {
      run_.console.report_problem_once(no_counters +
                                       "GPUHARNESS_DETAIL=launches has no device times");
    } else if (settings_.measures_kernels()) {
      run_.console.report_problem_once(no_counters + analysis::measured_kernels_note);
    } else {
      run_.benchmark_pass.counters.push_back(counters_of(result));
    }
  }

  /// Takes a further process for the remaining benchmarks whenever one of them ends its process.
  ProcessEnd capture_pass() {
    const os::Fd no_input = os::open_file("/dev/null", O_RDONLY);
    support::Command command = command_;
    command.argv = commands_.for_capture_pass(command.argv, settings_.profiling());
    command.input = no_input.get();
    if (!run_.two_pass_greeting->settings.contains("GPUHARNESS_MAX_EVENTS")) {
      command.environment["GPUHARNESS_MAX_EVENTS"] = default_max_events_of_a_loop;
    }
    while (true) {
      const std::size_t captured_before = captured_.size();
      const ProcessEnd end = run_capture_process(command);
      const bool may_go_on = !run_.progress.resume().summary_only && !support::interrupted();
      if (!end.resumable || !may_go_on) return end;
      if (captured_.size() == captured_before && !pass_over_first_remaining(end)) return end;
      const os::Strings remaining = list_->names_without(captured_);
      if (remaining.empty()) return end;
      const auto arguments = list_->selecting(command.argv, remaining);
      if (!arguments) {
        os::say(STDERR_FILENO,
                "no GPU counters for the remaining benchmarks: their names are too "
                "many and too different for one filter");
        return end;
      }
      command.argv = *arguments;
    }
  }

  /// A process has ended before any timed loop, so the benchmark that it was to run first is left
  /// out. Returns false if that is no way forward.
  bool pass_over_first_remaining(const ProcessEnd& end) {
    if (!has_seen_a_loop_ && !unreached_.empty()) {
      // No process has reached a loop yet, so the cause may well be the program's start-up.
      captured_.erase(unreached_.begin()->first);
      unreached_.clear();
      return false;
    }
    const os::Strings remaining = list_->benchmarks_without(captured_);
    if (remaining.empty()) return false;
    captured_.insert(remaining.front());
    unreached_[remaining.front()] =
        "the process " + end.describe() + " before its timed loop was seen";
    return true;
  }

  void report_unreached_loops() {
    for (const auto& [name, why] : unreached_) {
      os::say(STDERR_FILENO, os::printable(name) + ": " + why);
      UnjournalledResults(run_).add_case_not_run(name, why, /*fails=*/true);
      not_to_time_.insert(name);
      anything_failed_ = true;
    }
  }

  /// The timing pass is not resumed, because a second process would write a second report.
  void report_missing_timings(const ProcessEnd& end) {
    const bool ended_well = end.exit.ok() || run_.means_skip(end.exit);
    if (ended_well || end.asked_to_end || !list_ || !has_seen_a_loop_) return;
    std::set<std::string> accounted_for = timed_;
    accounted_for.insert(left_out_.begin(), left_out_.end());
    const os::Strings missing = list_->benchmarks_without(accounted_for);
    if (missing.empty()) return;
    std::string text =
        "the timing pass " + end.describe() + ", and gave no timing for " + count_and_list(missing);
    // Google Benchmark prints a row only after the last of several runs of a loop.
    if (const std::string& last = run_.progress.phase_name(); timed_.contains(last)) {
      text += "; " + os::printable(last) + " may have none either";
    }
    os::say(STDERR_FILENO, text);
    UnjournalledResults(run_).add_failed_exit("(timing pass)", text);
  }

  /// A benchmark that exits with 0 ends the program without an error, as it does unsupervised.
  void name_unseen_benchmarks(const ProcessEnd& end) {
    if (!end.exit.ok() || !list_ || !has_seen_a_loop_) return;
    const os::Strings unseen = list_->benchmarks_without(captured_);
    if (unseen.empty()) return;
    os::say(STDERR_FILENO, "the program ended with exit code 0, and no timed loop was seen of " +
                               count_and_list(unseen));
  }

  ProcessEnd run_capture_process(support::Command command) {
    const os::Fd output = os::open_file(log_, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
    command.output = command.errors = output.get();
    const ProcessEnd end = TestProcess(command, run_).watch();
    // A benchmark whose set-up ended the process has no result, and counts as a failed suite.
    for (const auto& broken : run_.progress.resume().suites) {
      captured_.insert(broken.name);
      not_to_time_.insert(broken.name);
    }
    if (!end.exit.ok() && !end.killed_by_supervisor && !end.asked_to_end) {
      os::say(STDERR_FILENO, "the capture pass ended with " + end.exit.describe() +
                                 " after printing:\n" + os::read_tail(log_, 1500));
    } else if (end.exit.ok() && captured_.empty() && !run_.benchmark_pass.names.empty()) {
      os::say(STDERR_FILENO,
              "no timed loop was seen, so there are no GPU counters. The benchmarks must be "
              "linked into the attached program itself, not into a shared library, and not "
              "with link-time optimisation together with Google Benchmark");
    }
    return end;
  }

  /// A benchmark that fails or skips has no counters. If its row came first and fixed the report's
  /// columns, the counters of the later rows would be lost, or would break the report.
  void leave_out_leading_rows_without_counters() {
    if (run_.benchmark_pass.counters.empty()) return;
    os::Strings leading;
    for (const auto& name : run_.benchmark_pass.names) {
      if (!captured_.contains(name) || not_to_time_.contains(name)) continue;
      if (!without_counters_.contains(name)) {
        not_to_time_.insert(leading.begin(), leading.end());
        return;
      }
      leading.push_back(name);
    }
  }

  RunEnd timing_pass() {
    support::Command command = command_;
    if (commands_.first_row_fixes_columns(command.argv)) leave_out_leading_rows_without_counters();
    if (!not_to_time_.empty()) {
      const os::Strings to_time = list_->names_without(not_to_time_);
      const auto arguments = list_->selecting(command.argv, to_time);
      const char* fate = arguments ? "left out of the timings: "
                                   : "no filter is short enough to leave out of the timings: ";
      os::say(STDERR_FILENO, fate + os::join({not_to_time_.begin(), not_to_time_.end()}, ", "));
      if (to_time.empty()) return {.failure_outside_exit_code = true};
      if (arguments) {
        command.argv = *arguments;
        left_out_ = not_to_time_;
      }
    }
    command.environment["GPUHARNESS_PROFILE"] = "off";
    command.environment["GPUHARNESS_DEBUG"] = "off";
    command.output = real_output_.get();
    run_.benchmark_pass.timing = true;
    const ProcessEnd end = TestProcess(command, run_).watch();
    report_missing_timings(end);
    name_unseen_benchmarks(end);
    return {.last_exit = end.exit,
            .killed_by_supervisor = end.killed_by_supervisor,
            .failure_outside_exit_code = anything_failed_};
  }

  support::Command command_;
  RunState& run_;
  const frameworks::TwoPassCommands& commands_;
  settings::Settings settings_;
  os::Fd real_output_ = reserve_standard_output();
  std::optional<BenchmarkList> list_;  ///< A rank of an MPI job has none.
  os::ScratchDir scratch_;
  os::Path log_ = scratch_.path() / "log";
  std::set<std::string> captured_;          ///< The benchmarks that the capture pass is done with.
  std::set<std::string> without_counters_;  ///< Those of them that failed or skipped.
  /// Those that would end the timing pass or break its report.
  std::set<std::string> not_to_time_;
  std::set<std::string> left_out_;  ///< Those that the timing pass was told not to run.
  std::set<std::string> timed_;     ///< Those whose loops ran to their end in the timing pass.
  /// The benchmarks whose loops the capture pass could not reach, each with the reason.
  std::map<std::string, std::string> unreached_;
  bool has_seen_a_loop_ = false;
  bool anything_failed_ = false;
};

}  // namespace

RunEnd run_in_two_passes(const support::Command& command, RunState& run) {
  return TwoPassRun(command, run).run_passes();
}

}  // namespace gpuharness::supervisor
