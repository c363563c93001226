#include "tool/ctest/housekeeping.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "common/protocol/packing.hpp"
#include "tool/results/retention.hpp"
#include "tool/results/store.hpp"

namespace gpuharness::ctest {
namespace {

bool older_than(const os::Path& path, std::chrono::minutes age) {
  std::error_code missing;
  const auto time = last_write_time(path, missing);
  return missing || time < std::filesystem::file_time_type::clock::now() - age;
}

}  // namespace

UsedFolder UsedFolder::of(const settings::Settings& settings) {
  return {absolute(settings.dir), settings::this_origin(settings).job, settings.keep_mb.value_or(0),
          settings.profiling() || settings.batch};
}

void announce_folder(const settings::Settings& settings) {
  const auto ctest = settings::CtestRun::current();
  if (!ctest) return;
  // Named after its content, so that the many processes of a run leave one file for each folder.
  const std::string note = protocol::pack(UsedFolder::of(settings));
  const os::Path file = ctest->notes() / ("folder-" + std::to_string(os::stable_hash(note)));
  std::error_code ignored;
  create_directories(file.parent_path(), ignored);
  const os::Fd created(open(file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
  if (created) os::write_all(created.get(), note);
}

std::vector<UsedFolder> take_used_folders() {
  const auto ctest = settings::CtestRun::current();
  if (!ctest) return {};
  std::map<std::string, UsedFolder> by_path;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(ctest->notes(), ignored)) {
    if (!entry.path().filename().native().starts_with("folder-")) continue;
    const auto folder = protocol::unpack<UsedFolder>(os::read_file(entry.path()));
    if (!by_path[folder.dir].summarised) by_path[folder.dir] = folder;
  }
  for (const auto& notes : results::folders_in(ctest->notes().parent_path())) {
    if (notes == ctest->notes() || older_than(notes, std::chrono::hours(48)))
      remove_all(notes, ignored);
  }
  std::vector<UsedFolder> used;
  used.reserve(by_path.size());
  for (const auto& [path, folder] : by_path) used.push_back(folder);
  return used;
}

bool trim_if_due(const UsedFolder& folder, std::uint64_t bytes_written, settings::Origin origin) {
  const os::Path stamp = os::Path(folder.dir) / ".trimmed";
  const bool due =
      bytes_written >= (folder.keep_mb << 20) / 16 || older_than(stamp, std::chrono::minutes(1));
  if (folder.keep_mb == 0 || !due) return false;
  const os::Fd touched(open(stamp.c_str(), O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0666));
  origin.job = folder.job;
  const auto dropped = results::keep_within(folder.dir, folder.keep_mb, origin);
  if (dropped == 0) return false;
  os::say(STDERR_FILENO,
          "deleted " + os::counted(dropped, "trace of a passing case", "traces of passing cases") +
              " to stay within GPUHARNESS_KEEP_MB=" + std::to_string(folder.keep_mb));
  return true;
}

}  // namespace gpuharness::ctest
