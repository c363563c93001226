#include "tool/supervisor/sanitizing.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "common/protocol/preloading.hpp"
#include "common/protocol/variables.hpp"
#include "tool/debugger/sanitizer_findings.hpp"
#include "tool/debugger/tools.hpp"
#include "tool/results/catalogue.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::supervisor {
namespace {

/// A kernel can give a report for each of its threads, and each takes time to print.
constexpr std::uint64_t most_reports = 1000;

os::Path require_sanitizer() {
  if (const auto found = debugger::find_cuda_tool("compute-sanitizer")) return *found;
  throw std::runtime_error(
      "GPUHARNESS_SANITIZE needs compute-sanitizer, which was not found on PATH or in the CUDA "
      "toolkit");
}

std::string read_part(const os::Path& file, std::uint64_t begin, std::uint64_t end) {
  std::error_code error;
  const std::uint64_t size = file_size(file, error);
  if (error || begin >= std::min(end, size)) return {};
  std::string text(std::min(end, size) - begin, '\0');
  const auto got = pread(os::open_file(file, O_RDONLY).get(), text.data(), text.size(),
                         static_cast<off_t>(begin));
  text.resize(std::max<ssize_t>(got, 0));
  return text;
}

}  // namespace

Sanitizing::Sanitizing(const settings::Settings& settings)
    : tools_(settings.sanitizers), sanitizer_(require_sanitizer()) {}

/// The run is made by another supervisor, which is kept apart from CTest and from the artifacts.
Sanitizing::EarlierRun Sanitizing::run_under(const std::string& tool, support::Command command,
                                             os::Seconds limit) const {
  const os::Path folder = scratch_.path() / tool;
  create_directory(folder);
  std::erase_if(command.environment, [](const auto& entry) {
    return entry.first.starts_with("GPUHARNESS_INTERNAL_") &&
           entry.first != settings::batch_variable && entry.first != protocol::cases_variable;
  });
  os::Variables own{{"GPUHARNESS_SANITIZE", tool}, {"GPUHARNESS_PROFILE", "failures"},
                    {"GPUHARNESS_DIR", folder},    {"GPUHARNESS_JOB", tool},
                    {"GPUHARNESS_REPLAYS", "0"},   {"GPUHARNESS_DEBUG", "off"},
                    {"GPUHARNESS_KEEP_MB", "off"}, {"GPUHARNESS_RULES", "all=note"}};
  own.merge(command.environment);
  command.environment = std::move(own);
  command.argv.insert(command.argv.begin(), {os::own_executable(), "supervise", command.program});
  command.program = os::own_executable();
  const auto exit = support::run_logged(command, scratch_.path() / "output", limit);

  EarlierRun run{tool, {}, exit ? "ended with " + exit->describe() : "ran out of time"};
  for (const auto& entry : results::read_catalogue({folder}).cases) {
    for (const auto& attempt : entry.attempts) {
      const results::Result result = attempt.result();
      analysis::Findings& findings = run.by_scope[result.ref.name];
      if (!findings.empty()) continue;
      std::copy_if(result.findings.begin(), result.findings.end(), std::back_inserter(findings),
                   [&](const auto& finding) { return debugger::is_from_sanitizer(finding, tool); });
      if (findings.empty() && result.status != journal::Status::failed && result.went_wrong()) {
        findings.push_back({.rule = "sanitizer-warning",
                            .message = tool + ": the case " + results::name_of(result.status) +
                                       " under this tool, and was checked only that far"});
      }
    }
  }
  return run;
}

void Sanitizing::run_earlier_tools(const support::Command& command,
                                   const std::function<os::Seconds()>& time_left) {
  for (std::size_t i = 0; i + 1 < tools_.size() && !support::interrupted(); ++i) {
    os::say(STDOUT_FILENO, "running the cases under " + tools_[i] + " first");
    earlier_runs_.push_back(run_under(tools_[i], command, time_left()));
  }
}

support::Command Sanitizing::wrap(support::Command command) {
  os::write_file(log(), "");
  os::write_file(exit_file(), "");
  bytes_read_ = reports_ = 0;
  // A kernel that is ended at its error leaves the process usable, so a report can be silenced. An
  // error that CUDA returns is the program's to handle.
  os::Strings words{sanitizer_,
                    "--tool=" + tools_.back(),
                    "--log-file=" + log().string(),
                    "--print-limit=" + std::to_string(most_reports),
                    "--destroy-on-device-error=kernel",
                    "--report-api-errors=no",
                    "--strip-paths=no",
                    "--check-exit-code=no",
                    "--launch-timeout=0",
                    "--max-connections=256",
                    "--target-processes=application-only",
                    absolute(command.program)};
  words.insert(words.end(), command.argv.begin() + 1, command.argv.end());
  command.program = sanitizer_;
  command.argv = std::move(words);
  command.environment[protocol::sanitizer_log_variable] = log();
  protocol::let_asan_accept_preloading(command.environment);
  return command;
}

analysis::Findings Sanitizing::findings_of(const journal::Scope& scope, const std::string& name) {
  const std::string text =
      read_part(log(), bytes_read_, scope.end ? scope.end->sanitizer_log_bytes : UINT64_MAX);
  bytes_read_ += text.size();
  const auto found = debugger::read_sanitizer_findings(text, tools_.back());
  reports_ += found.reports;

  analysis::Findings findings;
  for (const auto& [tool, by_scope, ending] : earlier_runs_) {
    if (const auto checked = by_scope.find(name); checked != by_scope.end()) {
      findings.insert(findings.end(), checked->second.begin(), checked->second.end());
    } else if (scope.is_case()) {
      findings.push_back(
          {.rule = "sanitizer-error",
           .message = tool + ": the case was not checked, because that run " + ending});
    }
  }
  findings.insert(findings.end(), found.findings.begin(), found.findings.end());
  if (found.reports > 0 && has_gone_silent()) {
    findings.push_back(
        {.rule = "sanitizer-warning",
         .message = tools_.back() + ": only the first " + std::to_string(most_reports) +
                    " reports of the process were printed, so this case may have more"});
  }
  return findings;
}

bool Sanitizing::has_gone_silent() const { return reports_ >= most_reports; }

support::Exit Sanitizing::exit_of_program(const support::Exit& exit) const {
  const auto said = debugger::read_sanitizer_findings(os::read_tail(log(), 4096), "");
  if (exit.signal != 0) return exit;
  if (said.process_was_killed) {
    const bool is_signal = exit.code > 0 && exit.code < NSIG;
    return is_signal ? support::Exit{.signal = exit.code} : support::Exit{std::max(exit.code, 1)};
  }
  const auto own_code = os::to_unsigned(os::read_tail(exit_file(), 16));
  return said.saw_no_cuda && own_code ? support::Exit{static_cast<int>(*own_code)} : exit;
}

}  // namespace gpuharness::supervisor
