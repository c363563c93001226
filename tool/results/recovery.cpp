#include "tool/results/recovery.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "tool/analysis/assembler.hpp"
#include "tool/results/recorder.hpp"

namespace gpuharness::results {
namespace {

namespace fs = std::filesystem;

settings::Settings recorded_settings(RunInfo run, const os::Path& root) {
  run.settings.erase("GPUHARNESS_DEBUG_SCRIPT");  // It need not exist any more.
  if (!fs::exists(run.settings["GPUHARNESS_RULES_FILE"]))
    run.settings.erase("GPUHARNESS_RULES_FILE");
  settings::Settings settings = settings::parse(run.settings);
  settings.dir = fs::absolute(root);
  return settings;
}

void recover_run(const os::Path& folder, const os::Path& root) {
  if (!exists(folder / "run.json")) {
    // It was killed before its program ran, or it is starting right now.
    if (last_write_time(folder) < fs::file_time_type::clock::now() - std::chrono::hours(1)) {
      remove_all(folder);
    }
    return;
  }
  const os::Fd lock = os::open_file(folder / "journal", O_RDWR);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) return;

  const RunInfo run = read_run_info(folder / "run.json");
  const settings::Settings settings = recorded_settings(run, root);
  Recorder recorder(run, settings, folder, Recorder::Existing::kept);
  analysis::Assembler assembler(
      os::open_file(folder / "journal", O_RDONLY),
      recorder.limits([&]() -> const journal::Names& { return assembler.names(); }));
  assembler.finish([&](journal::Scope&& scope) {
    const Ending ending{scope.is_case() ? journal::Status::crashed : journal::Status::passed,
                        "the process was killed together with its supervisor"};
    const auto recorded = recorder.record(scope, assembler.names(), ending);
    if (!recorded) return;
    if (!recorded->write_error.empty()) throw std::runtime_error(recorded->write_error);
    if (recorded->saved) {
      os::say(STDERR_FILENO, "recovered " + recorded->attempt.result.ref.name + " from a journal");
    }
  });
  remove(folder / "run.json");
  remove_all(folder);
}

}  // namespace

void recover(const os::Path& root) {
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(root / ".running", none)) {
    try {
      recover_run(entry.path(), root);
    } catch (const std::exception& error) {
      if (!exists(entry.path(), none)) continue;  // Its supervisor has just finished.
      os::say(STDERR_FILENO, "cannot recover " + entry.path().string() + ": " + error.what());
    }
  }
}

}  // namespace gpuharness::results
