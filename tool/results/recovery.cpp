#include "tool/results/recovery.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>

#include "tool/results/pipeline.hpp"
#include "tool/results/run_folder.hpp"

namespace gpuharness::results {
namespace {

/// The settings of the abandoned run, without those that name a file that may be gone by now.
settings::Settings settings_for_recovery(os::Variables text, const os::Path& root) {
  text.erase("GPUHARNESS_DEBUG_SCRIPT");
  if (!std::filesystem::exists(text["GPUHARNESS_RULES_FILE"])) text.erase("GPUHARNESS_RULES_FILE");
  settings::Settings settings = settings::parse(text);
  settings.dir = absolute(root);
  return settings;
}

void announce_recovered(const JudgedScope& judged) {
  if (!judged.write_error.empty()) throw std::runtime_error(judged.write_error);
  if (judged.saved) {
    os::say(STDERR_FILENO, "recovered " + judged.attempt.result.ref.name + " from a journal");
  }
}

void recover_run_folder(const os::Path& folder, const os::Path& root) {
  const os::Path info_file = folder / RunFolder::info_name;
  const os::Path journal = folder / RunFolder::journal_name;
  if (!exists(info_file)) {
    // Either the supervisor was killed before its program ran, or it is starting right now.
    const auto an_hour_ago = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
    if (last_write_time(folder) < an_hour_ago) remove_all(folder);
    return;
  }
  const os::Fd lock = os::open_file(journal, O_RDWR);
  const bool supervisor_lives = flock(lock.get(), LOCK_EX | LOCK_NB) != 0;
  if (supervisor_lives) return;

  const RunInfo run = read_run_info(info_file);
  Pipeline pipeline(run, settings_for_recovery(run.settings, root), journal,
                    JournalSource::abandoned, announce_recovered);
  pipeline.finish({ProcessFate::Kind::killed_with_supervisor,
                   "the process was killed together with its supervisor"});
  remove(info_file);
  remove_all(folder);
}

}  // namespace

void recover(const os::Path& root) {
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(root / RunFolder::parent_name, ignored)) {
    try {
      recover_run_folder(entry.path(), root);
    } catch (const std::exception& error) {
      // A folder that has vanished belonged to a supervisor that has just finished.
      if (!exists(entry.path(), ignored)) continue;
      os::say(STDERR_FILENO, "cannot recover " + entry.path().string() + ": " + error.what());
    }
  }
}

}  // namespace gpuharness::results
