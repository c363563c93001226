#include "tool/results/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <random>

namespace gpuharness::results {

RunFolder::RunFolder(const os::Path& root, RunInfo& run) {
  run.id = fmt::format("{:08x}", std::random_device{}());
  try {
    create(root / parent_name, run);
  } catch (const std::exception&) {
    remove();
    create(fallback_.emplace().path(), run);
  }
}

RunFolder::~RunFolder() { remove(); }

void RunFolder::create(const os::Path& parent, const RunInfo& run) {
  path_ = parent / run.id;
  std::filesystem::create_directories(path_);
  lock_ = os::open_file(journal(), O_RDWR | O_CREAT | O_EXCL);
  flock(lock_.get(), LOCK_EX);
  // This file comes after the lock, so that a folder with the file and no lock is surely abandoned.
  os::write_file(path_ / info_name, to_json(run));
}

void RunFolder::remove() {
  std::error_code ignored;
  // This file goes first, so that nobody tries to recover a folder that is half removed.
  std::filesystem::remove(path_ / info_name, ignored);
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gpuharness::results
