#include "tool/debugger/tool_output.hpp"

#include <optional>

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

bool in_cuda_header(const std::string& file) {
  static const Pattern header(
      R"((cuda[^/]*|targets/[^/]+)/(bin/\.\./+)?include/|/include/(cccl|crt)/)");
  return header.found_in(file);
}

/// Frames come innermost first, so the first place stays, unless it is in a CUDA header and this
/// one is not.
void consider_place(const std::string& file, const std::string& line, analysis::Fault& fault) {
  if (line.empty()) return;
  if (fault.line != 0 && (!in_cuda_header(fault.file) || in_cuda_header(file))) return;
  fault.file = file;
  fault.line = os::to_unsigned(line).value_or(0);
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

/// Reads "Device Frame: FUNCTION in FILE:LINE", which has no offset because its callee was inlined.
std::optional<DeviceFrame> inlined_sanitizer_frame(const std::string& text) {
  static const Pattern start("^Device Frame: ?");
  const auto started = start.search(text);
  return started ? split_off_place(started->after, " in ") : std::nullopt;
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

/// A line of compute-sanitizer's report. An error is a heading followed by indented details.
struct SanitizerLine {
  std::string text;
  bool is_heading = false;
};

/// Gives nothing for a line that the program itself printed.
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
    fault.nearest_allocation = text.substr(nearest_allocation.size());
  }
}

}  // namespace

bool read_sanitizer(std::string_view output, analysis::Fault& fault) {
  std::string heading;
  std::string outermost_function;
  bool found_error = false;
  for (const auto& raw : os::split(output, "\r\n")) {
    const auto line = sanitizer_line(raw);
    if (!line) continue;
    if (line->is_heading) {
      if (found_error) break;
      heading = line->text;
      continue;
    }
    auto frame = sanitizer_frame(line->text);
    if (frame) found_error = true;
    if (!frame) frame = inlined_sanitizer_frame(line->text);
    if (frame) {
      consider_place(frame->file, frame->line, fault);
      outermost_function = frame->function;
    } else {
      read_access(line->text, heading, fault);
    }
  }
  if (!found_error) return false;
  if (fault.detail.empty()) fault.detail = heading;
  if (fault.kernel.empty()) fault.kernel = outermost_function;
  return true;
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
    consider_place(line->before, line->groups[1], fault);
    fault.block = "(" + failed->groups[1] + ")";
    fault.thread = "(" + failed->groups[2] + ")";
    fault.detail = failed->groups[3];
    return true;
  }
  return false;
}

bool read_backtrace(std::string_view output, analysis::Fault& fault) {
  std::string outermost_function;
  for (const auto& text : os::split(output, "\r\n")) {
    const auto frame = text.starts_with('#') ? gdb_frame(text) : std::nullopt;
    if (!frame) continue;
    consider_place(frame->file, frame->line, fault);
    outermost_function = frame->function;
  }
  if (fault.kernel.empty()) fault.kernel = outermost_function;
  return !outermost_function.empty();
}

}  // namespace gpuharness::debugger::tool_output
