#include "tool/report/terminal.hpp"

#include <fmt/core.h>

#include "tool/report/kernel_profile.hpp"
#include "tool/report/launch_list.hpp"
#include "tool/report/markup.hpp"
#include "tool/report/terminal_tables.hpp"
#include "tool/report/units.hpp"
#include "tool/results/line_file.hpp"

namespace gpuharness::report {
namespace {

std::string indented_line(const std::string& text) {
  return "  " + terminal_text(text, 400) + "\n";
}

std::string totals_line(const results::Result& result) {
  const analysis::Totals& totals = result.totals;
  if (analysis::lacks_device_records(result.capture)) {
    return os::counted(totals.launches, "launch", "launches") + ", " +
           os::counted(totals.syncs, "sync", "syncs") + "\n";
  }
  const bool lacks_times = totals.gpu_ns == 0 && totals.kernels > 0;
  return fmt::format("{}, {} ({}), {}, GPU busy {}, peak memory {}\n",
                     os::counted(totals.kernels, "kernel", "kernels"),
                     os::counted(totals.copies, "copy", "copies"), bytes_text(totals.copied_bytes),
                     os::counted(totals.syncs, "sync", "syncs"),
                     lacks_times ? "for an unknown time" : duration_text(totals.gpu_ns),
                     bytes_text(totals.peak_device_bytes));
}

std::string benchmark_line(const results::BenchmarkPass& benchmark) {
  return fmt::format(
      "in {} of the {} pass{}\n", os::counted(benchmark.iterations, "iteration", "iterations"),
      os::printable(benchmark.pass), benchmark.cold_l2 ? ", with a cold L2 cache" : "");
}

std::string failure_note_lines(const results::FailureNote& failure) {
  std::string text;
  if (!failure.file.empty()) {
    text += fmt::format("{}:{}, after {}:\n", os::printable(failure.file), failure.line,
                        os::counted(failure.launches_before, "launch", "launches"));
  }
  for (const auto& line : os::split(failure.message, "\n")) text += indented_line(line);
  return text;
}

std::string fault_headline(const analysis::Fault& fault, const analysis::KernelLabels& labels) {
  std::string line = fault.is_hang() ? "hang" : "device fault: " + fault.error;
  if (!fault.kernel.empty())
    line += " in " + os::printable(labels.signature_or_label(fault.kernel));
  if (fault.launch != 0) line += fmt::format(", launch {}", fault.launch);
  if (fault.stream != 0) line += fmt::format(" on stream {}", fault.stream);
  if (!fault.process.empty()) line += ", in the child " + os::printable(fault.process);
  if (fault.gpu_idle) line += " on the host; the GPU is idle";
  return line + "\n";
}

/// Gives the settings that repeat the shaking of a shaken case, and nothing for any other case.
std::string shaking_line(const results::Result& result) {
  const os::Variables& environment = result.invocation.environment;
  if (!result.recorded_settings().shaking() || !environment.contains("GPUHARNESS_SEED")) return {};
  std::string settings;
  for (const char* name : {"GPUHARNESS_SHAKE", "GPUHARNESS_ALIGN", "GPUHARNESS_SEED"}) {
    if (environment.contains(name))
      settings += fmt::format("{}={} ", name, os::shell_quote(environment.at(name)));
  }
  return "shaken; " + settings + "repeats it\n";
}

/// Says why a case counts as hung, which is the first failure that is not one of its assertions.
std::string hang_cause(const results::Result& result) {
  std::string text;
  for (const auto& failure : result.failures) {
    if (!failure.file.empty() || failure.message.empty()) continue;
    text = ": " + os::shorten(failure.message, 200);
    break;
  }
  const std::string& call = result.fault->host_call;
  return call.empty() ? text : text + "; the host is in " + call;
}

/// A traced value names the launch in its first detail, and other explanations in their message.
/// That message may be the failure's own.
std::string writer_clause(const results::Result& result) {
  for (const auto& finding : result.findings) {
    if (!analysis::is_explanation(finding) || is_unconfirmed(finding)) continue;
    if (result.failures[0].message.starts_with(finding.message)) continue;
    const bool is_traced = finding.rule == "wrong-value" || finding.rule == "never-written";
    const bool is_in_message = finding.details.empty() || !is_traced;
    return "; " + terminal_text(is_in_message ? finding.message : finding.details[0], 250);
  }
  return {};
}

}  // namespace

std::string command_for(const char* subcommand, const results::Attempt& attempt) {
  return fmt::format("{} {} {}", os::shell_quote(os::own_executable().string()), subcommand,
                     os::shell_quote(attempt.folder.string()));
}

std::string fault_lines(const analysis::Fault& fault) {
  return fault_lines(fault, results::Result{.fault = fault}.kernel_labels());
}

std::string fault_lines(const analysis::Fault& fault, const analysis::KernelLabels& labels) {
  os::Strings facts;
  // The place of a hang on the host is given below, as the first frame of its stack.
  if (fault.line != 0 && !fault.gpu_idle) {
    facts.push_back(fmt::format("at {}:{}", fault.file, fault.line));
  }
  for (const auto& caller : fault.device_callers) facts.push_back("called from " + caller);
  if (!fault.detail.empty()) {
    facts.push_back(fault.address.empty() ? fault.detail : fault.detail + " at " + fault.address);
  }
  if (!fault.thread.empty()) {
    facts.push_back(fmt::format("by thread {} in block {}", fault.thread, fault.block));
  }
  if (!fault.nearest_allocation.empty()) facts.push_back(fault.nearest_allocation);
  const char* role = fault.kernel.empty() ? "candidate: " : "also unfinished: ";
  for (const auto& kernel : fault.candidates)
    facts.push_back(role + labels.signature_or_label(kernel));
  if (!fault.host_call.empty()) facts.push_back("the host is in " + fault.host_call);
  if (!fault.host_stack.empty()) facts.push_back("called from " + fault.host_stack[0]);
  if (!fault.replay.empty()) facts.push_back(fault.replay);

  std::string text = fault_headline(fault, labels);
  for (const auto& fact : facts) text += indented_line(fact);
  return text;
}

std::string finding_line(const analysis::Finding& finding, const analysis::KernelLabels& labels) {
  const std::string message = finding.message + " [" + finding.rule + "]";
  if (!finding.details.empty()) {
    std::string text = os::printable(message) + "\n";
    for (const auto& detail : finding.details) text += "  " + os::printable(detail) + "\n";
    return text;
  }
  std::string line;
  if (finding.line != 0) line += fmt::format("{}:{}: ", finding.file, finding.line);
  if (!finding.kernel.empty()) line += labels.of(finding.kernel) + ": ";
  line += message;
  return terminal_text(line, 1000) + "\n";
}

bool is_unconfirmed(const analysis::Finding& finding) { return !finding.confirmed.value_or(true); }

std::string cause_line(const results::Result& result) {
  if (const auto& fault = result.fault) {
    std::string line = fault->error;
    if (!fault->kernel.empty())
      line += " in " + result.kernel_labels().signature_or_label(fault->kernel);
    if (fault->gpu_idle) line += " on the host";
    if (fault->line != 0) line += " at " + file_name_and_line(fault->file, fault->line);
    if (!fault->process.empty()) line += ", in the child " + fault->process;
    if (fault->is_hang()) line += hang_cause(result);
    return os::printable(line);
  }
  if (result.failures.empty()) return {};
  const results::FailureNote& failure = result.failures[0];
  std::string line;
  if (failure.line != 0) line = file_name_and_line(failure.file, failure.line) + ": ";
  const os::Strings words = os::split(failure.message.substr(0, 1000), " \t\r\n");
  return terminal_text(line + os::join(words, " "), 200) + writer_clause(result);
}

std::string cause_lines(const results::Result& result, bool with_unconfirmed) {
  const analysis::KernelLabels labels = result.kernel_labels();
  std::string text;
  std::string findings;
  for (const auto& finding : result.findings) {
    if (!with_unconfirmed && is_unconfirmed(finding)) continue;
    if (analysis::is_explanation(finding)) {
      text += "\n" + finding_line(finding, labels);
    } else {
      findings += finding_line(finding, labels);
    }
  }
  for (const auto& failure : result.failures) text += "\n" + failure_note_lines(failure);
  if (result.fault) text += "\n" + fault_lines(*result.fault, labels);
  return findings.empty() ? text : text + "\n" + findings;
}

std::string failure_lines(const results::Attempt& attempt, bool saved,
                          const std::string& cut_short_by) {
  const auto& [folder, result] = attempt;
  std::string text = fmt::format("{} {} after {}\n", terminal_text(result.ref.name, 200),
                                 results::name_of(result.status),
                                 os::counted(result.totals.launches, "launch", "launches"));
  if (!cut_short_by.empty()) text += "  " + cut_short_by + "\n";
  const analysis::KernelLabels labels = result.kernel_labels();
  text += result.fault ? fault_lines(*result.fault, labels) : launch_lines(result, labels);
  text += shaking_line(result);
  if (!result.trace.empty()) {
    text += "trace: " + (folder / result.trace).string() + "\n";
    // A fault or an early end always leaves the capture incomplete, which needs no second mention.
    const bool gap_is_explained = result.fault || !cut_short_by.empty();
    if (!result.capture.complete && !gap_is_explained) {
      text += "  incomplete: " + result.capture.reason + "\n";
    }
  }
  if (saved && !result.is_setup && result.status == journal::Status::crashed && !result.fault)
    text += "triage: " + command_for("triage", attempt) + "\n";
  if (saved && !result.is_setup && result.totals.launches > 0) {
    text += "debug: " + command_for("debug", attempt) + "\n";
  }
  return text;
}

std::string warning_lines(const os::Strings& warnings) {
  std::string text;
  for (const std::string& warning : warnings) text += "warning: " + os::printable(warning) + "\n";
  return text;
}

std::string pass_lines(const results::Attempt& attempt) {
  const auto& [folder, result] = attempt;
  std::string text = totals_line(result);
  if (!result.capture.complete) text += "capture incomplete: " + result.capture.reason + "\n";
  if (!result.trace.empty()) text += "trace: " + (folder / result.trace).string() + "\n";
  return text;
}

std::string case_tables(const results::Attempt& attempt, std::size_t max_rows) {
  constexpr std::size_t most_measured_kernels = 5;
  const auto& [folder, result] = attempt;
  std::string text =
      fmt::format("{}: {} in {}", os::printable(result.ref.name), results::name_of(result.status),
                  duration_text(result.duration_ns));
  if (!result.gpus.empty()) text += " on " + os::printable(os::join(result.gpus, ", "));
  if (!result.build.commit.empty())
    text += " at commit " + os::printable(result.build.commit.substr(0, 12));
  text += "\n" + totals_line(result);
  if (result.benchmark) text += benchmark_line(*result.benchmark);
  if (!result.capture.complete) {
    text += "capture incomplete: " + os::printable(result.capture.reason) + "\n";
  }
  for (const auto& note : result.capture.notes) text += "note: " + os::printable(note) + "\n";
  text += cause_lines(result, /*with_unconfirmed=*/true);
  const analysis::KernelLabels labels = result.kernel_labels();
  if (result.went_wrong() && !result.fault && !result.last_launches.empty()) {
    text += "\n" + launch_lines(result, labels);
  }
  text += kernel_table_lines(result.kernels, labels, max_rows);
  if (max_rows == all_rows) text += kernel_name_lines(result.kernels);
  text += measured_kernel_lines(result.counters,
                                results::read_lines(attempt).value_or(analysis::LineProfile()),
                                max_rows == all_rows ? all_rows : most_measured_kernels);
  text += api_table_lines(result.api, max_rows);
  if (!result.trace.empty()) {
    text += "\ntrace: " + os::printable((folder / result.trace).string()) + "\n";
  }
  return text;
}

}  // namespace gpuharness::report
