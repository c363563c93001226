#include "tool/replay/values/value_replays.hpp"

#include <limits>
#include <memory>

#include "common/protocol/packing.hpp"

namespace gpuharness::replay {

RunTrace traces_through(const Replayer& replayer, Selection selection) {
  const auto scratch = std::make_shared<os::ScratchDir>();
  const auto variables = std::make_shared<os::Strings>();
  return [&replayer, selection, scratch,
          variables](protocol::pass::TraceValue pass) -> std::optional<trace::Report> {
    const os::Path file = scratch->path() / "report";
    std::filesystem::remove(file);
    pass.report_file = file;
    pass.variables = *variables;
    const bool ended = replayer.time_left().count() > 0 && replayer.run_unrecorded(selection, pass);
    if (exists(file)) {
      auto report = protocol::unpack<trace::Report>(
          os::read_file(file, std::numeric_limits<std::ptrdiff_t>::max()));
      if (pass.keeps_handovers) *variables = report.variables;
      return report;
    }
    if (!ended) throw OutOfTime();
    return std::nullopt;
  };
}

}  // namespace gpuharness::replay
