#include "tool/replay/under_tool.hpp"

#include <unistd.h>

#include <algorithm>

#include "tool/debugger/tools.hpp"
#include "tool/replay/replay.hpp"

namespace gpuharness::replay {
namespace {

/// The program and its arguments. nsys and ncu write their report to `report` plus an extension.
os::Strings command_for(const std::string& tool, const os::Path& report, const os::Strings& extra) {
  os::Strings words{"compute-sanitizer", "--tool=" + tool, "--error-exitcode=1"};
  if (tool == "nsys") words = {tool, "profile", "--output=" + report.string()};
  if (tool == "ncu") words = {tool, "--export=" + report.string(), "--nvtx"};
  const auto add_default = [&](const std::string& flag, const char* short_flag, const char* value) {
    const auto given = [&](const std::string& word) {
      return word.starts_with(flag) || word == short_flag;
    };
    if (std::none_of(extra.begin(), extra.end(), given)) words.push_back(flag + "=" + value);
  };
  if (tool == "nsys") add_default("--trace", "-t", "cuda,nvtx");
  // ncu would lock the GPU's clocks, for everybody who shares it.
  if (tool == "ncu") add_default("--clock-control", "", "none");
  words.insert(words.end(), extra.begin(), extra.end());

  const auto program = debugger::find_cuda_tool(words[0]);
  if (!program)
    throw std::runtime_error(words[0] + " was not found on PATH or in the CUDA toolkit");
  words[0] = *program;
  return words;
}

}  // namespace

os::Strings tool_names() {
  return {"memcheck", "racecheck", "initcheck", "synccheck", "nsys", "ncu"};
}

int run_under(const std::string& tool, const os::Strings& arguments,
              const results::Attempt& attempt, const settings::Settings& settings) {
  // Both profilers expand % in a path, so the report is moved into place afterwards.
  const os::ScratchDir reports;
  const auto wrapper = command_for(tool, reports.path() / tool, arguments);
  os::say(STDOUT_FILENO, "running " + attempt.result.ref.name + " under " + os::join(wrapper, " "));
  const ReplayResult run = Replayer(attempt.result, settings)
                               .run(Reach::alone, protocol::pass::UnderOtherTool{}, wrapper);
  os::write_all(STDOUT_FILENO, run.output);
  os::write_file(reports.path() / (tool + ".txt"), run.output);
  for (const auto& entry : std::filesystem::directory_iterator(reports.path())) {
    const os::Path filed = attempt.folder / entry.path().filename();
    copy(entry.path(), filed, std::filesystem::copy_options::overwrite_existing);
    os::say(STDOUT_FILENO, "filed: " + filed.string());
  }
  if (!run.exit) {
    os::say(STDOUT_FILENO, tool + " was ended after " +
                               os::seconds_text(settings.replay_limit.count()) +
                               " (GPUHARNESS_REPLAY_SECONDS)");
  }
  return run.exit && run.exit->ok() ? 0 : 1;
}

}  // namespace gpuharness::replay
