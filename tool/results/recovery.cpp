#include "tool/results/recovery.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>

#include "common/journal/format.hpp"
#include "tool/results/own_files.hpp"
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
    remove_unfinished_files(judged.attempt);
    os::say(STDERR_FILENO, "recovered " + judged.attempt.result.ref.name + " from a journal");
  }
}

bool is_plain_file(const os::Path& file) {
  std::error_code error;
  return is_regular_file(symlink_status(file, error));
}

bool begins_as_journal(const os::Fd& file) {
  std::uint64_t magic = 0;
  return pread(file.get(), &magic, sizeof magic, 0) > 0 && magic == journal::format::file_magic;
}

/// Gives nothing for a file that gpuharness did not write. With `must_be_own` it throws instead.
std::optional<RunInfo> own_run_info(const os::Path& file, bool must_be_own) {
  try {
    RunInfo run = read_run_info(file);
    if (run.id.empty() || run.invocation.program.empty()) {
      throw std::runtime_error(file.string() + " does not describe a run");
    }
    return run;
  } catch (const std::exception&) {
    if (must_be_own) throw;
    return std::nullopt;
  }
}

/// Other programs have folders named .running too. Only the content of the journal or of run.json
/// shows that this one is gpuharness's, and any other folder is passed over in silence.
void recover_run_folder(const os::Path& root, const os::Path& below) {
  const os::Path info_file = root / below / RunFolder::info_name;
  const os::Path journal = root / below / RunFolder::journal_name;
  if (!os::open_folder_below(root, below) || !is_plain_file(journal)) return;
  const os::Fd readable(open(journal.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  const bool has_journal = begins_as_journal(readable);
  const bool has_info = is_plain_file(info_file);
  const auto run = has_info ? own_run_info(info_file, has_journal) : std::nullopt;
  if (!has_journal && !run) return;

  const os::Fd lock = os::open_file(journal, O_RDWR | O_NOFOLLOW);
  const bool supervisor_lives = flock(lock.get(), LOCK_EX | LOCK_NB) != 0;
  if (supervisor_lives || (run && !is_plain_file(info_file))) return;
  if (!run) {
    // The supervisor was killed while it removed the folder, or someone is copying it here.
    const auto an_hour_ago = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
    if (last_write_time(root / below) < an_hour_ago) RunFolder::remove_files(root, below);
    return;
  }
  Pipeline pipeline(*run, settings_for_recovery(run->settings, root), journal,
                    JournalSource::abandoned, announce_recovered);
  pipeline.finish({ProcessFate::Kind::killed_with_supervisor,
                   "the process was killed together with its supervisor"});
  RunFolder::remove_files(root, below);
}

}  // namespace

void recover(const os::Path& root) {
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(root / RunFolder::parent_name, ignored)) {
    try {
      recover_run_folder(root, RunFolder::parent_name / entry.path().filename());
    } catch (const std::exception& error) {
      // A folder that has vanished belonged to a supervisor that has just finished.
      if (!exists(entry.path(), ignored)) continue;
      os::say(STDERR_FILENO, "cannot recover " + entry.path().string() + ": " + error.what());
    }
  }
}

}  // namespace gpuharness::results
