#include "harness/report/terminal.hpp"

#include <fmt/format.h>

#include "harness/report/units.hpp"

namespace gpuharness::report {
namespace {

using artifacts::Result;

std::string one_line(const std::string& text, std::size_t limit = 110) {
  return os::printable(os::shorten(text, limit));
}

std::string shape_text(const trace::Dim3& size) {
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
  return fmt::format("{:>8} {:>9} {:>9} {:>9} {:>5} {:>9} {:>7}  {}\n", row.count,
                     time(row.total_ns), time(row.min_ns), time(row.max_ns), row.registers,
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

std::string failure_text(const artifacts::FailureNote& failure) {
  std::string text = "\n";
  if (!failure.file.empty()) {
    text += fmt::format("{}:{}, after {}:\n", os::printable(failure.file), failure.line,
                        os::counted(failure.launches_before, "launch", "launches"));
  }
  for (const auto& line : os::split(failure.message, "\n")) text += "  " + one_line(line, 400) + "\n";
  return text;
}

}  // namespace

std::string command_for(const char* subcommand, const artifacts::Attempt& attempt) {
  return fmt::format("{} {} {}", os::shell_quote(os::own_executable().string()), subcommand,
                     os::shell_quote(attempt.folder.string()));
}

std::string failure_lines(const artifacts::Recorded& recorded) {
  const auto& [folder, result] = recorded.attempt;
  std::string text =
      fmt::format("{} {} after {}\n", one_line(result.ref.name, 200), artifacts::name_of(result.status),
                  os::counted(result.totals.launches, "launch", "launches"));
  for (const auto& launch : result.last_launches) text += launch_line(launch);
  if (!result.trace.empty()) {
    text += "trace: " + (folder / result.trace).string() + "\n";
    if (!result.capture.complete) text += "  incomplete: " + result.capture.reason + "\n";
  }
  if (recorded.saved && !result.is_setup && result.totals.launches > 0) {
    text += "debug: " + command_for("debug", recorded.attempt) + "\n";
  }
  return text;
}

std::string case_tables(const artifacts::Attempt& attempt, std::size_t max_rows) {
  const Result& result = attempt.result;
  std::string text = fmt::format("{}: {} in {}", os::printable(result.ref.name),
                                 artifacts::name_of(result.status), duration_text(result.duration_ns));
  if (!result.gpus.empty()) text += " on " + os::printable(os::join(result.gpus, ", "));
  text += "\n" + totals_line(result.totals);
  if (!result.capture.complete) {
    text += "capture incomplete: " + os::printable(result.capture.reason) + "\n";
  }
  for (const auto& note : result.capture.notes) text += "note: " + os::printable(note) + "\n";
  for (const auto& failure : result.failures) text += failure_text(failure);
  text += table("   count     total       min       max  regs    shared   local  kernel",
                result.kernels, max_rows, kernel_line);
  text += table("   count     total       max  API call", result.api, max_rows, api_line);
  if (!result.trace.empty()) {
    text += "\ntrace: " + os::printable((attempt.folder / result.trace).string()) + "\n";
  }
  return text;
}

}  // namespace gpuharness::report
