#include "tool/ctest/housekeeping.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/protocol/packing.hpp"
#include "tool/ctest/gate/gate.hpp"
#include "tool/ctest/run_record.hpp"
#include "tool/results/retention.hpp"

namespace gpuharness::ctest {
namespace {

constexpr const char* note_prefix = "folder-";

/// A run whose notes have not changed for this long is taken to have been interrupted.
constexpr std::chrono::hours abandoned_after{48};

/// A file that is missing counts as older than any limit.
os::Seconds age_of(const os::Path& path) {
  std::error_code missing;
  const auto modified = last_write_time(path, missing);
  if (missing) return os::Seconds::max();
  return std::filesystem::file_time_type::clock::now() - modified;
}

/// Returns whether the part of `name` after its last hyphen, or else all of it, is a number.
bool ends_in_number(const std::string& name) {
  return os::to_unsigned(name.substr(name.rfind('-') + 1)).has_value();
}

/// Programs with different settings may share a folder. It is summarised if any of them asks for
/// it.
std::vector<UsedFolder> read_folder_notes(const os::Path& notes) {
  std::map<std::string, UsedFolder> by_path;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(notes, missing)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(note_prefix) || !ends_in_number(name)) continue;
    const auto folder = protocol::unpack<UsedFolder>(os::read_file(entry.path()));
    if (!by_path[folder.dir].summarised) by_path[folder.dir] = folder;
  }
  std::vector<UsedFolder> used;
  used.reserve(by_path.size());
  for (const auto& [path, folder] : by_path) used.push_back(folder);
  return used;
}

/// Returns whether gpuharness gives such a name to a file in a run's notes.
bool is_own_note(const os::Path& notes, const std::string& name) {
  std::error_code missing;
  if (name.starts_with(note_prefix)) return ends_in_number(name);
  if (name.starts_with(gate_note_prefix)) return true;
  if (name == run_record_file || name == attached_tests_file) return true;
  // The tokens of supervisor::ReplayQuota are empty files with numbered names.
  if (name.find('-') != std::string::npos && ends_in_number(name)) {
    return file_size(notes / name, missing) == 0;
  }
  // cmake/detail/ctest/discovery.cmake leaves the last two.
  return name == "resources.json" || os::is_partial_file_name(name) || name == "discovered.cmake" ||
         (name.starts_with("cmake_test_discovery_") && name.ends_with(".json"));
}

void remove_finished_notes(const settings::CtestRun& run) {
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator(run.notes().parent_path(), missing)) {
    const os::Path& notes = entry.path();
    const std::string id = notes.filename();
    if (!os::to_unsigned(id) || (id != run.id && age_of(notes) <= abandoned_after)) continue;
    os::remove_own_files(run.folder, notes.lexically_relative(run.folder),
                         [&](const std::string& name) { return is_own_note(notes, name); });
  }
}

}  // namespace

UsedFolder UsedFolder::of(const settings::Settings& settings) {
  return {.dir = absolute(settings.dir),
          .job = settings::this_origin(settings).job,
          .keep_mb = settings.keep_mb.value_or(0),
          .keep_runs = settings.keep_runs.value_or(0),
          .summarised = settings.profiling() || settings.batch};
}

void announce_folder(const settings::Settings& settings) {
  const auto run = settings::CtestRun::current();
  if (!run) return;
  // The note is named after its content, so the many processes of a run leave one for each folder.
  const std::string note = protocol::pack(UsedFolder::of(settings));
  const os::Path file = run->notes() / (note_prefix + std::to_string(os::stable_hash(note)));
  std::error_code ignored;
  create_directories(file.parent_path(), ignored);
  const os::Fd created(open(file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
  if (created) os::write_all(created.get(), note);
}

std::vector<UsedFolder> take_used_folders() {
  const auto run = settings::CtestRun::current();
  if (!run) return {};
  std::vector<UsedFolder> used = read_folder_notes(run->notes());
  remove_finished_notes(*run);
  return used;
}

bool is_trim_due(const UsedFolder& folder, std::uint64_t bytes_written,
                 os::Seconds since_last_trim) {
  if (folder.keep_mb == 0) return false;
  const std::uint64_t limit_bytes = folder.keep_mb << 20;
  return bytes_written >= limit_bytes / 16 || since_last_trim > std::chrono::minutes(1);
}

bool trim_if_due(const UsedFolder& folder, std::uint64_t bytes_written, settings::Origin origin) {
  // The modification time of this empty file is the time of the last trim.
  const os::Path stamp = os::Path(folder.dir) / ".trimmed";
  if (!is_trim_due(folder, bytes_written, age_of(stamp))) return false;
  const os::Fd touched(
      open(stamp.c_str(), O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_WRONLY | O_CLOEXEC, 0666));
  if (touched) futimens(touched.get(), nullptr);

  origin.job = folder.job;
  const auto deleted = results::keep_within(folder.dir, folder.keep_mb, origin);
  if (deleted == 0) return false;
  os::say(STDERR_FILENO,
          "deleted " + os::counted(deleted, "trace of a passing case", "traces of passing cases") +
              " to stay within GPUHARNESS_KEEP_MB=" + std::to_string(folder.keep_mb));
  return true;
}

}  // namespace gpuharness::ctest
