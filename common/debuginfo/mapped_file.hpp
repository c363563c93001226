#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <string>
#include <string_view>

#include "common/os/file.hpp"

namespace gpuharness::debuginfo {

/// The content of a regular file, which is read only where it is used. It is empty on any error.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path) {
    const os::Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (start != MAP_FAILED) content_ = {static_cast<char*>(start), std::size_t(status.st_size)};
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (!content_.empty()) munmap(const_cast<char*>(content_.data()), content_.size());
  }

  std::string_view content() const { return content_; }

 private:
  std::string_view content_;
};

}  // namespace gpuharness::debuginfo
