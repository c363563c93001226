#include "tool/supervisor/benchmark_run.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "tool/frameworks/invocations.hpp"
#include "tool/supervisor/test_process.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::supervisor {
namespace {

constexpr const char* default_max_events = "20000";

/// Standard output may be JSON or CSV that a program reads, so all that is said goes elsewhere.
class OutputAside {
 public:
  OutputAside() : saved_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  int real_output() const { return saved_.get(); }

 private:
  os::Fd saved_;
};

class BenchmarkRun {
 public:
  BenchmarkRun(support::Command command, RunState& run)
      : command_(std::move(command)),
        run_(run),
        settings_(settings::parse(run.benchmark->settings)) {}

  support::Exit go() {
    run_.on_result = [this](const results::Result& result) { note(result); };
    list();
    const ProcessEnd captured = capture_pass();
    if (captured.wanted) return captured.exit;
    const support::Exit timed = timing_pass();
    run_.on_result = nullptr;
    return timed.ok() && failed_ ? support::Exit{1, 0} : timed;
  }

 private:
  void list() {
    const os::Fd nowhere = os::open_file("/dev/null", O_WRONLY);
    support::Command listing = command_;
    listing.errors = nowhere.get();
    listing.argv = frameworks::for_listing(listing.argv);
    support::run_logged(listing, log_, settings_.replay_limit);
    run_.pass.names = os::split(os::read_tail(log_, 64 << 20), "\n");
  }

  void note(const results::Result& result) {
    failed_ = failed_ || result.went_wrong();
    if (!result.benchmark) return;
    const std::string& name = result.ref.name;
    seen_.insert(name);
    if (result.fault || result.status == journal::Status::crashed) fatal_.insert(name);
    if (result.went_wrong()) run_.pass.failed.push_back(name);
    const auto iterations = static_cast<double>(result.benchmark->iterations);
    if (run_.pass.timing || iterations == 0 || !settings_.profiling()) return;
    if (!result.capture.totals_exact || settings_.detail == settings::Detail::launches) {
      return run_.console.trouble("no GPU counters for " + name + ": " +
                                  (result.capture.totals_exact
                                       ? "GPUHARNESS_DETAIL=launches has no device times"
                                       : result.capture.reason));
    }
    const auto each = [&](std::uint64_t total) { return static_cast<double>(total) / iterations; };
    run_.pass.counters.push_back({name, each(result.totals.gpu_ns) / 1e9,
                                  each(result.totals.kernels), each(result.totals.copied_bytes),
                                  static_cast<double>(result.totals.peak_device_bytes)});
  }

  os::Strings names_without(const std::set<std::string>& left_out) const {
    os::Strings names = run_.pass.names;
    std::erase_if(names, [&](const std::string& name) { return left_out.contains(name); });
    return names;
  }

  ProcessEnd capture_pass() {
    const os::Fd input = os::open_file("/dev/null", O_RDONLY);
    support::Command pass = command_;
    pass.argv = frameworks::for_capture_pass(pass.argv, settings_.profiling());
    pass.input = input.get();
    if (!run_.benchmark->settings.contains("GPUHARNESS_MAX_EVENTS")) {
      pass.environment["GPUHARNESS_MAX_EVENTS"] = default_max_events;
    }
    while (true) {
      const os::Fd output = os::open_file(log_, O_WRONLY | O_TRUNC | O_APPEND);
      pass.output = pass.errors = output.get();
      const auto seen_before = seen_.size();
      const ProcessEnd end = TestProcess(pass, run_).watch();
      for (const auto& broken : run_.progress.resume().suites) {
        seen_.insert(broken.name);
        fatal_.insert(broken.name);
      }
      if (!end.by_us && !end.wanted && !end.exit.ok()) {
        os::say(STDERR_FILENO, "the capture pass ended with " + end.exit.describe() +
                                   " after printing:\n" + os::read_tail(log_, 1500));
      } else if (seen_.empty() && !run_.pass.names.empty() && end.exit.ok()) {
        os::say(STDERR_FILENO,
                "no timed loop was seen, so there are no GPU counters. The benchmarks must be "
                "linked into the attached program itself, not into a shared library, and not "
                "with link-time optimisation together with Google Benchmark");
      }
      const os::Strings remaining = names_without(seen_);
      const bool stuck = seen_.size() == seen_before || run_.progress.resume().summary_only;
      if (!end.resumable || stuck || remaining.empty() || support::interrupted()) return end;
      pass.argv = frameworks::with_benchmarks(pass.argv, remaining);
    }
  }

  /// The CSV reporter takes its columns from the first row, and one that fails has no counters.
  void leave_out_what_would_break_csv() {
    const bool csv = std::any_of(command_.argv.begin(), command_.argv.end(),
                                 [](const auto& word) { return word.ends_with("_format=csv"); });
    const auto& failed = run_.pass.failed;
    for (const auto& name : run_.pass.names) {
      if (!csv || !seen_.contains(name)) continue;
      if (std::find(failed.begin(), failed.end(), name) == failed.end()) break;
      fatal_.insert(name);
    }
  }

  support::Exit timing_pass() {
    support::Command pass = command_;
    leave_out_what_would_break_csv();
    if (!fatal_.empty()) {
      os::say(STDERR_FILENO,
              "left out of the timings: " + os::join({fatal_.begin(), fatal_.end()}, ", "));
      if (names_without(fatal_).empty()) return {1, 0};
      pass.argv = frameworks::with_benchmarks(pass.argv, names_without(fatal_));
    }
    pass.environment["GPUHARNESS_PROFILE"] = pass.environment["GPUHARNESS_DEBUG"] = "off";
    pass.output = aside_.real_output();
    run_.pass.timing = true;
    const ProcessEnd end = TestProcess(pass, run_).watch();
    return end.by_us ? support::Exit{1, 0} : end.exit;
  }

  support::Command command_;
  RunState& run_;
  settings::Settings settings_;
  OutputAside aside_;
  os::ScratchDir scratch_;
  os::Path log_ = scratch_.path() / "log";
  std::set<std::string> seen_;
  std::set<std::string> fatal_;  ///< They would end the timing pass too.
  bool failed_ = false;
};

}  // namespace

support::Exit run_benchmarks(const support::Command& command, RunState& run) {
  return BenchmarkRun(command, run).go();
}

}  // namespace gpuharness::supervisor
