#pragma once

#include <string_view>

#include "harness/os/file.hpp"

struct gzFile_s;

namespace gpuharness::artifacts {

/// A file written in pieces, gzipped if its name ends in ".gz". It appears under its name only when
/// committed. Throws std::system_error.
class TraceFile {
 public:
  explicit TraceFile(os::Path path);
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile();

  void write(std::string_view bytes);
  void commit();

 private:
  os::Path path_;
  os::Path partial_;
  gzFile_s* file_;
};

}  // namespace gpuharness::artifacts
