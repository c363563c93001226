#include "tool/debugger/tool_output.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "common/os/library_code.hpp"
#include "tool/support/pattern.hpp"

// The name of a templated kernel can be 100 KB long. The patterns here therefore match only the
// short, fixed parts of a line, and names are taken from what lies before or after a match.
namespace gpuharness::debugger::tool_output {
namespace {

using support::Pattern;

/// One frame of a device backtrace. Without debug information it has no file and line.
struct DeviceFrame {
  std::string function;
  std::string file;
  std::string line;
};

bool is_users_frame(const DeviceFrame& frame) {
  return !frame.line.empty() && !os::is_library_header(frame.file);
}

void set_place(const DeviceFrame& frame, analysis::Fault& fault) {
  fault.file = frame.file;
  fault.line = os::to_unsigned(frame.line).value_or(0);
}

/// Frames come innermost first. The place is the first that is the user's, or else the first of
/// all.
void add_frames(const std::vector<DeviceFrame>& frames, analysis::Fault& fault) {
  constexpr std::size_t most_callers = 8;
  if (fault.kernel.empty()) fault.kernel = os::demangle(frames.back().function);
  auto place = std::find_if(frames.begin(), frames.end(), is_users_frame);
  if (place == frames.end()) {
    place = std::find_if(frames.begin(), frames.end(),
                         [](const DeviceFrame& frame) { return !frame.line.empty(); });
  }
  if (place == frames.end()) return;
  set_place(*place, fault);

  fault.device_callers.clear();
  const DeviceFrame* callee = &*place;
  for (auto frame = place + 1; frame != frames.end(); ++frame) {
    // Some versions of compute-sanitizer repeat the innermost frame at the top of the backtrace.
    const bool repeats = frame->file == callee->file && frame->line == callee->line;
    if (repeats || !is_users_frame(*frame) || fault.device_callers.size() == most_callers) continue;
    fault.device_callers.push_back(os::shorten(os::demangle(frame->function), 160) + " at " +
                                   frame->file + ":" + frame->line);
    callee = &*frame;
  }
}

/// Reads a function and a "FILE:LINE" that have `separator` between them.
std::optional<DeviceFrame> split_off_place(const std::string& text, std::string_view separator) {
  static const Pattern line_number(":([0-9]+)$");
  const auto line = line_number.search(text);
  if (!line) return std::nullopt;
  const auto at = line->before.rfind(separator);
  if (at == std::string::npos) return std::nullopt;
  return DeviceFrame{line->before.substr(0, at), line->before.substr(at + separator.size()),
                     line->groups[1]};
}

/// Reads a frame that has a code offset. CUDA 12.0 writes "at 0x80 in FILE:LINE:FUNCTION", and
/// later versions write "at FUNCTION+0x80 in FILE:LINE". Either may lack the file and line.
std::optional<DeviceFrame> sanitizer_frame(const std::string& text) {
  static const Pattern start("^(at|Device Frame:) ?");
  static const Pattern offset(R"((^|\+)0x[0-9a-f]+( in |$))");
  static const Pattern line_number(":([0-9]+)(:|$)");
  const auto started = start.search(text);
  const auto at_offset = started ? offset.search(started->after) : std::nullopt;
  if (!at_offset) return std::nullopt;
  const auto line = line_number.search(at_offset->after);
  if (!line) return DeviceFrame{at_offset->before + at_offset->after};
  return DeviceFrame{at_offset->before + line->after, line->before, line->groups[1]};
}

/// Reads "at FUNCTION in FILE:LINE" or "Device Frame: FUNCTION in FILE:LINE". Such a frame has no
/// offset because of inlining.
std::optional<DeviceFrame> inlined_sanitizer_frame(const std::string& text) {
  static const Pattern start("^(at |Device Frame: ?)");
  const auto started = start.search(text);
  return started ? split_off_place(started->after, " in ") : std::nullopt;
}

/// Reads "Device Frame:FILE:LINE:FUNCTION [0x80]", as CUDA 12.0 writes it. It may lack the file and
/// line.
std::optional<DeviceFrame> older_sanitizer_frame(const std::string& text) {
  static const Pattern start("^Device Frame: ?");
  static const Pattern offset(R"( \[0x[0-9a-f]+]$)");
  static const Pattern line_number(":([0-9]+):");
  const auto started = start.search(text);
  if (!started) return std::nullopt;
  const auto at_offset = offset.search(started->after);
  const std::string& rest = at_offset ? at_offset->before : started->after;
  const auto line = line_number.search(rest);
  return line ? DeviceFrame{line->after, line->before, line->groups[1]} : DeviceFrame{rest};
}

/// Reads "#1  0x7ffd in FUNCTION<<<GRID,BLOCK>>> (ARGUMENTS) at FILE:LINE". The address, the launch
/// shape and the place are each optional.
std::optional<DeviceFrame> gdb_frame(const std::string& text) {
  static const Pattern start("^#[0-9]+ +(0x[0-9a-f]+ in )?");
  static const Pattern end_of_name(R"((<<<[^<>]*>>>)? \()");
  const auto started = start.search(text);
  if (!started) return std::nullopt;
  auto frame =
      text.ends_with(')') ? DeviceFrame{started->after} : split_off_place(started->after, ") at ");
  const auto name = frame ? end_of_name.search(frame->function) : std::nullopt;
  if (!name) return std::nullopt;
  frame->function = name->before;
  return frame;
}

/// Reads a detail line that says which thread made the bad access, or to which address.
void read_access(const std::string& text, std::string& heading, analysis::Fault& fault) {
  static const Pattern thread(R"(^by thread (\([^)]*\)) in block (\([^)]*\)))");
  static const Pattern address("^(Address|Access to|Access at) (0x[0-9a-f]+) is ");
  constexpr std::string_view nearest_allocation = "and is ";
  if (const auto who = thread.search(text)) {
    fault.thread = who->groups[1];
    fault.block = who->groups[2];
  } else if (const auto where = address.search(text)) {
    fault.address = where->groups[2];
    if (where->after == "misaligned") heading += ", misaligned";
  } else if (text.starts_with(nearest_allocation)) {
    static const Pattern near_null("^0x[0-9a-f]{1,3}$");
    fault.nearest_allocation = near_null.search(fault.address)
                                   ? "in no allocation, and within 4 KiB of a null pointer"
                                   : text.substr(nearest_allocation.size());
  }
}

}  // namespace

std::optional<SanitizerLine> sanitizer_line(std::string_view raw) {
  constexpr std::string_view margin = "=========";
  // The margin may follow a line that the program left unfinished.
  const auto at = raw.find("========= ");
  if (at != std::string_view::npos) raw.remove_prefix(at);
  if (!raw.starts_with(margin)) return std::nullopt;
  raw.remove_prefix(margin.size());
  const bool indented = raw.size() > 1 && raw[1] == ' ';
  return SanitizerLine{os::trim(raw), !indented};
}

std::optional<os::Frame> sanitizer_place(const std::string& text) {
  auto frame = sanitizer_frame(text);
  if (!frame) frame = inlined_sanitizer_frame(text);
  if (!frame) return std::nullopt;
  return os::Frame{.function = frame->function,
                   .file = frame->file,
                   .line = static_cast<std::uint32_t>(os::to_unsigned(frame->line).value_or(0))};
}

bool read_sanitizer(std::string_view output, analysis::Fault& fault) {
  std::string heading;
  std::vector<DeviceFrame> frames;
  for (const auto& raw : os::split(output, "\r\n")) {
    const auto line = sanitizer_line(raw);
    if (!line) continue;
    if (line->is_heading) {
      if (!frames.empty()) break;
      heading = line->text;
      continue;
    }
    auto frame = sanitizer_frame(line->text);
    if (!frame) frame = inlined_sanitizer_frame(line->text);
    if (!frame) frame = older_sanitizer_frame(line->text);
    if (frame) {
      frames.push_back(std::move(*frame));
    } else {
      read_access(line->text, heading, fault);
    }
  }
  if (frames.empty()) return false;
  if (fault.detail.empty()) fault.detail = heading;
  add_frames(frames, fault);
  return true;
}

std::optional<std::uint64_t> nearest_allocation_start(const analysis::Fault& fault) {
  static const Pattern start("allocation at 0x([0-9a-f]+)");
  const auto found = start.search(fault.nearest_allocation);
  if (!found) return std::nullopt;
  const std::string& digits = found->groups[1];
  std::uint64_t address = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), address, 16);
  return address;
}

bool read_assertion(std::string_view output, analysis::Fault& fault) {
  // The line is "FILE:LINE: FUNCTION: block: [0,0,0], thread: [1,0,0] Assertion `x` failed."
  static const Pattern assertion(
      R"(: block: \[([0-9,]+)], thread: \[([0-9,]+)] (Assertion .* failed))");
  static const Pattern line_number(":([0-9]+): ");
  for (const auto& text : os::split(output, "\r\n")) {
    if (text.find("] Assertion ") == std::string::npos) continue;
    const auto failed = assertion.search(text);
    const auto line = failed ? line_number.search(failed->before) : std::nullopt;
    if (!line) continue;
    set_place({.file = line->before, .line = line->groups[1]}, fault);
    fault.block = "(" + failed->groups[1] + ")";
    fault.thread = "(" + failed->groups[2] + ")";
    fault.detail = failed->groups[3];
    return true;
  }
  return false;
}

bool read_backtrace(std::string_view output, analysis::Fault& fault) {
  std::vector<DeviceFrame> frames;
  for (const auto& text : os::split(output, "\r\n")) {
    auto frame = text.starts_with('#') ? gdb_frame(text) : std::nullopt;
    if (frame) frames.push_back(std::move(*frame));
  }
  if (frames.empty()) return false;
  add_frames(frames, fault);
  return true;
}

std::optional<HostCrash> read_host_crash(std::string_view output) {
  constexpr std::size_t most_frames = 20;
  static const Pattern stop("^(Program|Thread [0-9]+ .*) received signal (SIG[A-Z]+), ");
  HostCrash crash;
  bool is_past_case = false;
  for (const auto& text : os::split(output, "\r\n")) {
    // The program may print such lines too, but the debugger's come last.
    if (const auto found = stop.search(text.substr(0, 200))) {
      crash = {found->groups[2]};
      is_past_case = false;
    }
    if (crash.signal.empty() || !text.starts_with('#') || is_past_case) continue;
    const std::string frame(os::trim(text.substr(std::min(text.find(' '), text.size()))));
    is_past_case = os::is_test_runner({.function = frame}) || crash.frames.size() == most_frames;
    if (is_past_case) continue;
    // A template's name may be very long, and its place follows it.
    const std::size_t place = std::min(frame.rfind(") at "), frame.size());
    crash.frames.push_back(
        os::printable(os::shorten(frame.substr(0, place), 160) + frame.substr(place)));
  }
  return crash.frames.empty() ? std::nullopt : std::optional(crash);
}

}  // namespace gpuharness::debugger::tool_output
