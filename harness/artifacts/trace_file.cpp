#include "harness/artifacts/trace_file.hpp"

#include <unistd.h>
#include <zlib.h>

namespace gpuharness::artifacts {

TraceFile::TraceFile(os::Path path)
    : path_(std::move(path)),
      partial_(path_.string() + ".partial"),
      file_(gzopen(partial_.c_str(), path_.extension() == ".gz" ? "we1" : "weT")) {
  if (file_ == nullptr) os::throw_errno("cannot create " + path_.string());
}

TraceFile::~TraceFile() {
  if (file_ != nullptr) gzclose(file_);
  unlink(partial_.c_str());
}

void TraceFile::write(std::string_view bytes) {
  if (gzfwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) {
    os::throw_errno("cannot write " + path_.string());
  }
}

void TraceFile::commit() {
  if (gzclose(std::exchange(file_, nullptr)) != Z_OK ||
      rename(partial_.c_str(), path_.c_str()) != 0) {
    os::throw_errno("cannot write " + path_.string());
  }
}

}  // namespace gpuharness::artifacts
