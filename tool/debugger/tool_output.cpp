#include "tool/debugger/tool_output.hpp"

#include <regex>

namespace gpuharness::debugger::tool_output {
namespace {

/// std::regex recurses for each character, so it sees only the ends of a long kernel name.
os::Strings lines_of(std::string_view output) {
  constexpr std::size_t kept = 600;
  os::Strings lines = os::split(output, "\r\n");
  for (auto& line : lines) {
    if (line.size() > 2 * kept) line.replace(kept, line.size() - 2 * kept, "...");
  }
  return lines;
}

bool in_cuda_header(const std::string& file) {
  static const std::regex header(
      R"((cuda[^/]*|targets/[^/]+)/(bin/\.\./+)?include/|/include/(cccl|crt)/)");
  return std::regex_search(file, header);
}

/// Takes the place unless a better one is known.
void offer_place(const std::string& file, const std::string& line, analysis::Fault& fault) {
  if (fault.line != 0 && (!in_cuda_header(fault.file) || in_cuda_header(file))) return;
  fault.file = file;
  fault.line = os::to_unsigned(line).value_or(0);
}

}  // namespace

bool read_sanitizer(std::string_view output, analysis::Fault& fault) {
  // CUDA 12.0 wrote "at 0x80 in FILE:LINE:FUNCTION"; later ones "at FUNCTION+0x80 in FILE:LINE".
  static const std::regex frame(
      R"(^(?:at|Device Frame:) ?(?:(.*)\+)?0x[0-9a-f]+(?: in (.*?):(\d+)(?::(.*))?| in (.*))?$)");
  static const std::regex inlined(R"(^Device Frame: ?(.*) in (.*):(\d+)$)");
  static const std::regex thread(R"(^by thread (\(.*?\)) in block (\(.*?\)))");
  static const std::regex address(R"(^(?:Address|Access (?:to|at)) (0x[0-9a-f]+) (is .*))");
  constexpr std::string_view margin = "========= ";
  std::string heading;
  std::string outermost;
  bool found = false;
  for (auto& raw : lines_of(output)) {
    // The program may have left a line unfinished.
    if (const auto at = raw.find(margin); at != std::string::npos) raw.erase(0, at);
    if (!raw.starts_with(margin.substr(0, 9))) continue;
    const bool indented = raw.size() > margin.size() && raw[margin.size()] == ' ';
    const std::string line = os::trim(raw.substr(9));
    std::smatch match;
    if (!indented) {
      if (found) break;
      heading = line;
    } else if (std::regex_search(line, match, frame)) {
      found = true;
      if (match[3].matched) offer_place(match[2], match[3], fault);
      outermost = match.str(1) + match.str(4) + match.str(5);
    } else if (std::regex_search(line, match, inlined)) {
      offer_place(match[2], match[3], fault);
      outermost = match[1];
    } else if (std::regex_search(line, match, thread)) {
      fault.thread = match[1];
      fault.block = match[2];
    } else if (std::regex_search(line, match, address)) {
      fault.address = match[1];
      if (match[2] == "is misaligned") heading += ", misaligned";
    } else if (line.starts_with("and is ")) {
      fault.nearest_allocation = line.substr(7);
    }
  }
  if (!found) return false;
  if (fault.detail.empty()) fault.detail = heading;
  if (fault.kernel.empty()) fault.kernel = outermost;
  return true;
}

bool read_assertion(std::string_view output, analysis::Fault& fault) {
  static const std::regex assertion(
      R"(^(.*?):(\d+): .*: block: \[([\d,]+)\], thread: \[([\d,]+)\] (Assertion .* failed))");
  for (const auto& line : lines_of(output)) {
    std::smatch match;
    if (line.find("] Assertion ") == std::string::npos) continue;
    if (!std::regex_search(line, match, assertion)) continue;
    offer_place(match[1], match[2], fault);
    fault.block = "(" + match.str(3) + ")";
    fault.thread = "(" + match.str(4) + ")";
    fault.detail = match[5];
    return true;
  }
  return false;
}

bool read_backtrace(std::string_view output, analysis::Fault& fault) {
  static const std::regex frame(
      R"(^#\d+ +(?:0x[0-9a-f]+ in )?(.*?)(?:<<<.*>>>)? \(.*\)(?: at (.*):(\d+))?$)");
  std::string outermost;
  for (const auto& line : lines_of(output)) {
    std::smatch match;
    if (!line.starts_with('#') || !std::regex_search(line, match, frame)) continue;
    if (match[3].matched) offer_place(match[2], match[3], fault);
    outermost = match[1];
  }
  if (fault.kernel.empty()) fault.kernel = outermost;
  return !outermost.empty();
}

}  // namespace gpuharness::debugger::tool_output
