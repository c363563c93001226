#include "tool/debugger/sanitizer_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/os/library_code.hpp"
#include "tool/debugger/tool_output.hpp"
#include "tool/support/pattern.hpp"

namespace gpuharness::debugger {
namespace {

struct SanitizerReport {
  std::string heading;
  os::Strings details;
  std::string text;  ///< All of it, as it was printed.

  bool mentions(const char* words) const { return text.find(words) != std::string::npos; }
};

std::vector<SanitizerReport> reports_in(std::string_view output) {
  std::vector<SanitizerReport> reports;
  for (const auto& raw : os::split(output, "\r\n")) {
    const auto line = tool_output::sanitizer_line(raw);
    if (!line || line->text.empty()) continue;
    if (line->is_heading) reports.push_back({line->text});
    if (reports.empty()) continue;
    if (!line->is_heading) reports.back().details.push_back(line->text);
    reports.back().text += raw + "\n";
  }
  return reports;
}

/// Whether the tool speaks of its own run, and not of an error in the program.
bool is_about_the_run(const std::string& heading) {
  static const support::Pattern about_run(
      "^(COMPUTE-SANITIZER|[A-Z]+ SUMMARY|Target application|Tracking kernels launched|"
      "Error: process didn't terminate)");
  return about_run.found_in(heading);
}

const char* rule_for(const SanitizerReport& report) {
  const std::string& heading = report.heading;
  if (heading.starts_with("Warning")) return "sanitizer-warning";
  if (heading.find("Race reported") != std::string::npos) return "race";
  if (heading.starts_with("Barrier error")) return "barrier-misuse";
  if (heading.starts_with("Use-after-free")) return "use-after-free";
  if (report.mentions(" Uninitialized ")) return "uninitialized-read";
  return report.mentions(" is out of bounds") ? "out-of-bounds" : "sanitizer-error";
}

std::string at_place(const os::Frame& frame) {
  if (frame.line == 0)
    return frame.function.empty() ? "" : " in " + os::shorten(frame.function, 160);
  return fmt::format(" at {}:{}", os::Path(frame.file).filename().string(), frame.line);
}

/// The user's call in the host backtrace.
os::Frame host_place(const SanitizerReport& report) {
  static const support::Pattern host_frame("^Host Frame: ?");
  static const support::Pattern offset(R"( \[0x[0-9a-f]+].*$)");
  for (const auto& line : report.details) {
    const auto started = host_frame.search(line);
    if (!started) continue;
    const auto ended = offset.search(started->after);
    const auto frame =
        tool_output::sanitizer_place("at " + (ended ? ended->before : started->after));
    if (frame && frame->line != 0 && !os::is_library_header(frame->file) &&
        !os::is_library_function(*frame))
      return *frame;
  }
  return {};
}

/// racecheck names one access in its heading, and each that it races with in a line of its own.
std::optional<analysis::Finding> race_finding(const SanitizerReport& report) {
  static const support::Pattern access("(between|^and) ([A-Z][a-z]+) access ");
  static const support::Pattern hazards(R"( \[[0-9,]+ hazards?]$)");
  analysis::Finding finding;
  os::Strings accesses;
  os::Strings lines{report.heading};
  lines.insert(lines.end(), report.details.begin(), report.details.end());
  for (const auto& line : lines) {
    const auto named = access.search(line);
    if (!named) continue;
    const auto counted = hazards.search(named->after);
    const os::Frame frame = tool_output::sanitizer_place(counted ? counted->before : named->after)
                                .value_or(os::Frame{});
    if (accesses.empty()) finding = {.file = frame.file, .line = frame.line};
    const std::string text = "the " + os::lower(named->groups[2]) + at_place(frame);
    if (accesses.size() < 2 ||
        std::find(accesses.begin() + 1, accesses.end(), text) == accesses.end())
      accesses.push_back(text);
  }
  if (accesses.size() < 2) return std::nullopt;
  finding.message = accesses[0] + " races in shared memory with " +
                    os::join({accesses.begin() + 1, accesses.end()}, " and ");
  return finding;
}

/// compute-sanitizer measures from any block that it knows, and the CUDA driver has some of its
/// own.
std::string with_doubt_if_far(const std::string& nearest_allocation) {
  static const support::Pattern millions("^[0-9]+(,[0-9]{3}){2,} bytes ");
  if (!millions.search(nearest_allocation)) return nearest_allocation;
  return nearest_allocation + ", which at that distance may be the CUDA driver's own";
}

analysis::Finding access_finding(const SanitizerReport& report) {
  static const support::Pattern address(" at host access to 0x[0-9a-f]+");
  analysis::Fault fault;
  tool_output::read_sanitizer(report.text, fault);
  const os::Frame host = host_place(report);
  const bool is_in_users_kernel = fault.line != 0 && !os::is_library_header(fault.file);
  os::Frame place{.function = fault.kernel, .file = fault.file, .line = fault.line};
  if (!is_in_users_kernel && host.line != 0) place = host;

  std::string what = fault.detail.empty() ? report.heading : fault.detail;
  if (const auto found = address.search(what)) what = found->before + found->after;
  analysis::Finding finding{.message = os::shorten(what, 300) + at_place(place),
                            .kernel = fault.kernel,
                            .file = place.file,
                            .line = place.line,
                            .block = fault.block,
                            .thread = fault.thread};
  os::Strings& details = finding.details;
  if (!fault.thread.empty()) {
    details.push_back(fmt::format("by block {} thread {} of {}", fault.block, fault.thread,
                                  os::shorten(fault.kernel, 160)));
  }
  for (const auto& caller : fault.device_callers) details.push_back("called from " + caller);
  if (!fault.nearest_allocation.empty())
    details.push_back(with_doubt_if_far(fault.nearest_allocation));
  if (is_in_users_kernel && host.line != 0) details.push_back("launched" + at_place(host));
  if (fault.kernel.empty() && !report.details.empty())
    details.push_back(os::shorten(report.details[0], 300));
  return finding;
}

}  // namespace

SanitizerFindings read_sanitizer_findings(std::string_view output, const std::string& tool) {
  SanitizerFindings found;
  std::map<std::string, std::size_t> position_by_key;
  std::vector<std::uint64_t> counts;
  for (const SanitizerReport& report : reports_in(output)) {
    if (report.heading.starts_with("Error: process didn't terminate"))
      found.process_was_killed = true;
    if (report.mentions("before first instrumented API call")) found.saw_no_cuda = true;
    if (is_about_the_run(report.heading)) continue;
    ++found.reports;
    auto finding = race_finding(report);
    if (!finding) finding = access_finding(report);
    finding->rule = rule_for(report);
    finding->message = tool + ": " + finding->message;
    const auto [entry, is_new] = position_by_key.try_emplace(
        finding->rule + finding->file + finding->message, found.findings.size());
    if (is_new) found.findings.push_back(std::move(*finding));
    counts.resize(found.findings.size());
    ++counts[entry->second];
  }
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 1)
      found.findings[i].details.push_back(fmt::format("reported {} times", counts[i]));
    // A finding without details is printed after its place, which the message has already.
    if (found.findings[i].details.empty()) found.findings[i].details.emplace_back("reported once");
  }
  return found;
}

}  // namespace gpuharness::debugger
