#include "tool/report/launch_list.hpp"

#include <fmt/core.h>

#include "tool/report/markup.hpp"

namespace gpuharness::report {
namespace {

/// Writes a grid or block size as a launch does: "256", or "(16,16,1)".
std::string dimensions_text(const journal::Dim3& size) {
  if (size[1] == 1 && size[2] == 1) return std::to_string(size[0]);
  return fmt::format("({},{},{})", size[0], size[1], size[2]);
}

std::string launch_line(const analysis::LaunchNote& launch, const analysis::KernelLabels& labels) {
  std::string line = fmt::format("  launch {}: {}", launch.number, labels.of(launch.kernel));
  const bool has_dimensions = launch.block[0] != 0;  // A graph launch has none.
  if (has_dimensions) {
    line +=
        fmt::format(" <<<{}, {}>>>", dimensions_text(launch.grid), dimensions_text(launch.block));
  }
  if (launch.cluster[0] != 0) line += " in clusters of " + dimensions_text(launch.cluster);
  if (launch.stream != 0) line += fmt::format(" on stream {}", launch.stream);
  if (launch.refused) line += ", refused by the driver";
  if (launch.line != 0) line += ", at " + file_name_and_line(launch.file, launch.line);
  if (!launch.called_from.empty()) {
    line += ", called from " + os::Path(launch.called_from).filename().string();
  }
  return terminal_text(line, 1000) + "\n";
}

}  // namespace

std::string launch_lines(const results::Result& result, const analysis::KernelLabels& labels) {
  std::string text;
  for (const auto& launch : result.last_launches) text += launch_line(launch, labels);
  if (text.empty() || result.failures.empty()) return text;
  const std::uint64_t newest = result.last_launches.back().number;
  if (newest < result.totals.launches && newest == result.failures[0].launches_before) {
    text +=
        fmt::format("  then came the first failure, and {}\n",
                    os::counted(result.totals.launches - newest, "more launch", "more launches"));
  }
  return text;
}

std::string file_name_and_line(const std::string& file, std::uint32_t line) {
  return fmt::format("{}:{}", os::Path(file).filename().string(), line);
}

}  // namespace gpuharness::report
