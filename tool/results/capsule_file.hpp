#pragma once

#include <optional>

#include "common/capsule/capsule.hpp"
#include "common/debuginfo/mapped_file.hpp"

/// A capsule's file is the line "gpuharness capsule FORMAT", and then the encoded capsule as gzip.
namespace gpuharness::results {

/// The name of the capsule that GPUHARNESS_CAPSULES adds to an attempt's folder.
constexpr const char* saved_capsule_name = "launch.capsule";

/// Whether the path names a file that is meant to be a capsule, however damaged.
bool is_capsule_file(const os::Path& file);

std::string capsule_file_content(capsule::Capsule capsule);

/// A capsule that has been unpacked into a temporary file, and checked.
class OpenedCapsule {
 public:
  /// Throws std::runtime_error, which names the file and what is wrong with it.
  explicit OpenedCapsule(const os::Path& file);

  const capsule::Capsule& capsule() const { return capsule_; }
  os::Path encoded_file() const { return scratch_.path() / "capsule"; }

 private:
  void unpack(const os::Path& file, std::size_t offset) const;

  os::ScratchDir scratch_;
  std::optional<debuginfo::MappedFile> mapped_;
  capsule::Capsule capsule_;
};

}  // namespace gpuharness::results
