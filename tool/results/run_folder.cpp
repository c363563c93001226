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
  std::filesystem::create_directories(parent);
  if (!std::filesystem::create_directory(parent / run.id)) {
    throw std::runtime_error("another run has the id " + run.id);
  }
  path_ = parent / run.id;
  lock_ = os::open_file(journal(), O_RDWR | O_CREAT | O_EXCL);
  flock(lock_.get(), LOCK_EX);
  // This file comes after the lock, so that a folder with the file and no lock is surely abandoned.
  os::write_file(path_ / info_name, to_json(run));
}

void RunFolder::describe_run(const RunInfo& run) const {
  try {
    os::write_file(path_ / info_name, to_json(run));
  } catch (const std::system_error&) {
    return;  // The first result to be written reports a full disk.
  }
}

void RunFolder::remove() {
  if (!path_.empty()) remove_files(path_.parent_path(), path_.filename());
  path_.clear();
}

void RunFolder::remove_files(const os::Path& root, const os::Path& below) {
  // This file goes first, so that nobody tries to recover a folder that is half removed.
  os::remove_own_files(root, below, [](const std::string& name) { return name == info_name; });
  os::remove_own_files(root, below, [](const std::string& name) {
    const bool is_growing_trace = name.starts_with("trace-") && name.ends_with(".partial");
    return name == journal_name || is_growing_trace || name == "run.json.partial" ||
           os::is_partial_file_name(name);
  });
}

}  // namespace gpuharness::results
