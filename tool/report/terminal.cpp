#include "tool/report/terminal.hpp"

#include <fmt/format.h>

#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

using results::Result;

std::string one_line(const std::string& text, std::size_t limit = 110) {
  return os::printable(os::shorten(text, limit));
}

std::string shape_text(const journal::Dim3& size) {
  if (size[1] == 1 && size[2] == 1) return std::to_string(size[0]);
  return fmt::format("({})", fmt::join(size, ","));
}

std::string launch_line(const analysis::LaunchNote& launch) {
  std::string line = fmt::format("  launch {}: {}", launch.number, one_line(launch.kernel));
  if (launch.block[0] != 0) {
    line += fmt::format(" <<<{}, {}>>>", shape_text(launch.grid), shape_text(launch.block));
  }
  if (launch.stream != 0) line += fmt::format(" on stream {}", launch.stream);
  return line + (launch.refused ? ", refused by the driver\n" : "\n");
}

std::string totals_line(const analysis::Totals& totals) {
  return fmt::format("{}, {} ({}), {}, GPU busy {}, peak memory {}\n",
                     os::counted(totals.kernels, "kernel", "kernels"),
                     os::counted(totals.copies, "copy", "copies"), bytes_text(totals.copied_bytes),
                     os::counted(totals.syncs, "sync", "syncs"), duration_text(totals.gpu_ns),
                     bytes_text(totals.peak_device_bytes));
}

std::string kernel_line(const analysis::KernelRow& row) {
  const auto time = [&](std::uint64_t ns) { return row.timed > 0 ? duration_text(ns) : "-"; };
  return fmt::format("{:>8} {:>9} {:>9} {:>9} {:>9} {:>5} {:>9} {:>9}  {}\n", row.count,
                     time(row.total_ns), time(row.min_ns),
                     row.median_ns > 0 ? time(row.median_ns) : "-", time(row.max_ns), row.registers,
                     bytes_text(row.shared_bytes), bytes_text(row.local_bytes), one_line(row.name));
}

std::string api_line(const analysis::ApiRow& row) {
  return fmt::format("{:>8} {:>9} {:>9}  {}\n", row.count, duration_text(row.total_ns),
                     duration_text(row.max_ns), one_line(row.name));
}

template <class Row>
std::string table(const char* heading, const std::vector<Row>& rows, std::size_t max_rows,
                  std::string (*line)(const Row&)) {
  if (rows.empty()) return {};
  std::string text = fmt::format("\n{}\n", heading);
  for (std::size_t i = 0; i < std::min(rows.size(), max_rows); ++i) text += line(rows[i]);
  if (rows.size() > max_rows) text += fmt::format("{:>8} more (--all)\n", rows.size() - max_rows);
  return text;
}

std::string failure_text(const results::FailureNote& failure) {
  std::string text = "\n";
  if (!failure.file.empty()) {
    text += fmt::format("{}:{}, after {}:\n", os::printable(failure.file), failure.line,
                        os::counted(failure.launches_before, "launch", "launches"));
  }
  for (const auto& line : os::split(failure.message, "\n"))
    text += "  " + one_line(line, 400) + "\n";
  return text;
}

}  // namespace

std::string command_for(const char* subcommand, const results::Attempt& attempt) {
  return fmt::format("{} {} {}", os::shell_quote(os::own_executable().string()), subcommand,
                     os::shell_quote(attempt.folder.string()));
}

std::string fault_lines(const analysis::Fault& fault) {
  std::string text = fault.is_hang() ? "hang" : "device fault: " + fault.error;
  if (!fault.kernel.empty()) text += " in " + one_line(fault.kernel, 200);
  if (fault.launch != 0) text += fmt::format(", launch {}", fault.launch);
  if (fault.stream != 0) text += fmt::format(" on stream {}", fault.stream);
  if (fault.gpu_idle) text += " on the host; the GPU is idle";
  text += "\n";
  const auto add = [&](bool known, const std::string& line) {
    if (known) text += "  " + one_line(line, 400) + "\n";
  };
  add(fault.line != 0 && !fault.gpu_idle, fmt::format("at {}:{}", fault.file, fault.line));
  add(!fault.detail.empty(), fault.detail + (fault.address.empty() ? "" : " at " + fault.address));
  add(!fault.thread.empty(), fmt::format("by thread {} in block {}", fault.thread, fault.block));
  add(!fault.nearest_allocation.empty(), fault.nearest_allocation);
  for (const auto& kernel : fault.candidates) {
    add(true,
        (fault.kernel.empty() ? "candidate: " : "also unfinished: ") + os::shorten(kernel, 200));
  }
  add(!fault.host_call.empty(), "the host is in " + fault.host_call);
  add(!fault.host_stack.empty(),
      fault.host_stack.empty() ? "" : "called from " + fault.host_stack[0]);
  add(!fault.replay.empty(), fault.replay);
  return text;
}

std::string finding_line(const analysis::Finding& finding) {
  const auto place = finding.line == 0 ? "" : fmt::format("{}:{}: ", finding.file, finding.line);
  const auto kernel = finding.kernel.empty() ? "" : os::shorten(finding.kernel, 120) + ": ";
  return one_line(fmt::format("{}{}{} [{}]", place, kernel, finding.message, finding.rule), 1000) +
         "\n";
}

std::string cause_line(const Result& result) {
  const auto place = [](const auto& at) {
    return at.line == 0 ? "" : fmt::format("{}:{}", os::Path(at.file).filename().string(), at.line);
  };
  if (result.fault) {
    const auto& fault = *result.fault;
    std::string line = fault.error;
    if (!fault.kernel.empty()) line += " in " + os::shorten(fault.kernel, 90);
    if (fault.gpu_idle) line += " on the host";
    return os::printable(line + (fault.line == 0 ? "" : " at " + place(fault)));
  }
  if (result.failures.empty()) return {};
  const auto& failure = result.failures[0];
  const std::string words = os::join(os::split(failure.message.substr(0, 1000), " \t\r\n"), " ");
  return one_line(place(failure) + (failure.line == 0 ? "" : ": ") + words, 200);
}

std::string cause_lines(const Result& result) {
  std::string text;
  for (const auto& failure : result.failures) text += failure_text(failure);
  if (result.fault) text += "\n" + fault_lines(*result.fault);
  if (!result.findings.empty()) text += "\n";
  for (const auto& finding : result.findings) text += finding_line(finding);
  return text;
}

std::string failure_lines(const results::Attempt& attempt, bool saved,
                          const std::string& cut_short_by) {
  const auto& [folder, result] = attempt;
  std::string text = fmt::format("{} {} after {}\n", one_line(result.ref.name, 200),
                                 results::name_of(result.status),
                                 os::counted(result.totals.launches, "launch", "launches"));
  if (!cut_short_by.empty()) text += "  " + cut_short_by + "\n";
  if (result.fault) {
    text += fault_lines(*result.fault);
  } else {
    for (const auto& launch : result.last_launches) text += launch_line(launch);
  }
  const auto& variables = result.invocation.environment;
  if (variables.contains("GPUHARNESS_SHAKE") && variables.contains("GPUHARNESS_SEED")) {
    text += fmt::format("shaken; GPUHARNESS_SHAKE={} GPUHARNESS_SEED={} repeats it\n",
                        os::shell_quote(variables.at("GPUHARNESS_SHAKE")),
                        variables.at("GPUHARNESS_SEED"));
  }
  if (!result.trace.empty()) {
    text += "trace: " + (folder / result.trace).string() + "\n";
    const bool explained = result.fault || !cut_short_by.empty();
    if (!result.capture.complete && !explained)
      text += "  incomplete: " + result.capture.reason + "\n";
  }
  if (saved && !result.is_setup && result.totals.launches > 0) {
    text += "debug: " + command_for("debug", attempt) + "\n";
  }
  return text;
}

std::string pass_lines(const results::Attempt& attempt) {
  const auto& [folder, result] = attempt;
  std::string text = totals_line(result.totals);
  if (!result.capture.complete) text += "capture incomplete: " + result.capture.reason + "\n";
  if (!result.trace.empty()) text += "trace: " + (folder / result.trace).string() + "\n";
  return text;
}

std::string case_tables(const results::Attempt& attempt, std::size_t max_rows) {
  const Result& result = attempt.result;
  std::string text =
      fmt::format("{}: {} in {}", os::printable(result.ref.name), results::name_of(result.status),
                  duration_text(result.duration_ns));
  if (!result.gpus.empty()) text += " on " + os::printable(os::join(result.gpus, ", "));
  text += "\n" + totals_line(result.totals);
  if (result.benchmark) {
    text += fmt::format("in {} of the {} pass{}\n",
                        os::counted(result.benchmark->iterations, "iteration", "iterations"),
                        os::printable(result.benchmark->pass),
                        result.benchmark->cold_l2 ? ", with a cold L2 cache" : "");
  }
  if (!result.capture.complete) {
    text += "capture incomplete: " + os::printable(result.capture.reason) + "\n";
  }
  for (const auto& note : result.capture.notes) text += "note: " + os::printable(note) + "\n";
  text += cause_lines(result);
  text +=
      table("   count     total       min    median       max  regs    shared     local  kernel",
            result.kernels, max_rows, kernel_line);
  text += table("   count     total       max  API call", result.api, max_rows, api_line);
  if (!result.trace.empty()) {
    text += "\ntrace: " + os::printable((attempt.folder / result.trace).string()) + "\n";
  }
  return text;
}

}  // namespace gpuharness::report
