#include "cli/supervisor/housekeeping.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "harness/artifacts/retention.hpp"
#include "harness/artifacts/store.hpp"
#include "harness/os/fields.hpp"

namespace gpuharness::cli {
namespace {

bool older_than(const os::Path& path, std::chrono::minutes age) {
  std::error_code missing;
  const auto time = last_write_time(path, missing);
  return missing || time < std::filesystem::file_time_type::clock::now() - age;
}

UsedFolder used_folder(const config::Settings& settings) {
  return {absolute(settings.dir), config::this_origin(settings).job, settings.keep_mb.value_or(0),
          settings.profiling() || settings.batch};
}

}  // namespace

void announce_folder(const config::Settings& settings) {
  const auto ctest = config::CtestRun::current();
  if (!ctest) return;
  // Named after its content, so that the many processes of a run leave one file for each folder.
  const std::string note = os::pack(used_folder(settings));
  const os::Path file = ctest->notes() / ("folder-" + std::to_string(os::stable_hash(note)));
  std::error_code ignored;
  create_directories(file.parent_path(), ignored);
  const os::Fd created(open(file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
  if (created) os::write_all(created.get(), note);
}

std::vector<UsedFolder> take_used_folders() {
  const auto ctest = config::CtestRun::current();
  if (!ctest) return {};
  std::map<std::string, UsedFolder> by_path;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(ctest->notes(), ignored)) {
    if (!entry.path().filename().native().starts_with("folder-")) continue;
    const auto folder = os::unpack<UsedFolder>(os::read_file(entry.path()));
    if (!by_path[folder.dir].summarised) by_path[folder.dir] = folder;
  }
  for (const auto& notes : artifacts::folders_in(ctest->notes().parent_path())) {
    if (notes == ctest->notes() || older_than(notes, std::chrono::hours(48)))
      remove_all(notes, ignored);
  }
  std::vector<UsedFolder> wanted;
  for (const auto& [path, folder] : by_path) {
    if (folder.summarised) wanted.push_back(folder);
    if (!folder.summarised) trim(folder);
  }
  return wanted;
}

void trim(const UsedFolder& folder, config::Origin origin) {
  if (folder.keep_mb == 0) return;
  origin.job = folder.job;
  if (const auto dropped = artifacts::keep_within(folder.dir, folder.keep_mb, origin)) {
    os::say(STDERR_FILENO,
            "deleted " +
                os::counted(dropped, "trace of a passing case", "traces of passing cases") +
                " to stay within GPUHARNESS_KEEP_MB=" + std::to_string(folder.keep_mb));
  }
}

void trim_if_due(const config::Settings& settings, std::uint64_t bytes_written) {
  if (!settings.keep_mb || bytes_written == 0 || config::CtestRun::current()) return;
  const os::Path stamp = settings.dir / ".trimmed";
  if (bytes_written < (*settings.keep_mb << 20) / 16 && !older_than(stamp, std::chrono::minutes(1)))
    return;
  const os::Fd touched(open(stamp.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666));
  trim(used_folder(settings), config::this_origin(settings));
}

}  // namespace gpuharness::cli
