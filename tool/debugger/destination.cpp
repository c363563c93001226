#include "tool/debugger/destination.hpp"

#include <fmt/format.h>

#include <limits>

namespace gpuharness::debugger {
namespace {

/// Reads "(4,0,0)".
std::optional<journal::Dim3> read_coordinates(const std::string& text) {
  const os::Strings parts = os::split(text, "(), ");
  journal::Dim3 coordinates{};
  if (parts.size() != coordinates.size()) return std::nullopt;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto number = os::to_unsigned(parts[i]);
    if (!number || *number > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
    coordinates[i] = *number;
  }
  return coordinates;
}

}  // namespace

std::string ThreadCoordinates::text() const {
  return fmt::format("block ({},{},{}) thread ({},{},{})", block[0], block[1], block[2], thread[0],
                     thread[1], thread[2]);
}

Destination Destination::fallback() const {
  if (thread) {
    Destination any_thread = *this;
    any_thread.thread.reset();
    any_thread.remark =
        "cuda-gdb did not catch " + thread->text() +
        " at the store; either the thread did not come there, or cuda-gdb missed it";
    return any_thread;
  }
  if (line != 0) {
    return {.graph_kernel = graph_kernel,
            .remark = "cuda-gdb caught no thread at the store, so this is the kernel's entry"};
  }
  return {.remark =
              "cuda-gdb saw no kernel of that name in the graph, so this is its first kernel"};
}

Destination destination_of(const analysis::Finding& finding, bool is_graph_launch) {
  Destination destination{.graph_kernel = is_graph_launch ? finding.kernel : ""};
  if (finding.file.empty() || finding.line == 0) return destination;
  destination.file = finding.file;
  destination.line = finding.line;
  destination.code_offset = finding.code_offset;
  const auto block = read_coordinates(finding.block);
  const auto thread = read_coordinates(finding.thread);
  if (block && thread) destination.thread = {*block, *thread};
  return destination;
}

}  // namespace gpuharness::debugger
