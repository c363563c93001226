#include "tool/results/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <random>

namespace gpuharness::results {

RunFolder::RunFolder(const os::Path& root, RunInfo& run) {
  run.id = fmt::format("{:08x}", std::random_device{}());
  try {
    create(root / ".running", run);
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
  // Last, so that a folder with this file and no lock is surely abandoned.
  os::write_file(path_ / "run.json", to_json(run));
}

void RunFolder::remove() {
  std::error_code ignored;
  std::filesystem::remove(path_ / "run.json", ignored);
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gpuharness::results
