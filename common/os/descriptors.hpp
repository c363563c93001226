#pragma once

#include <sys/types.h>

#include <optional>

#include "common/os/file.hpp"

/// The harness shares the table of file descriptors with the user's program, which may close any of
/// them and be given the same number for a file of its own.
namespace gpuharness::os {

/// Identifies the file or socket behind a descriptor.
struct FileId {
  dev_t device = 0;
  ino_t inode = 0;

  /// Gives nothing if `fd` is not open.
  static std::optional<FileId> of(int fd);
  bool operator==(const FileId&) const = default;
};

/// Gives the descriptor a high number, if one is free. Linux hands out the lowest free number, so
/// the program's own descriptors keep the numbers that they have without the harness, and are
/// unlikely to take this one after closing it. The new descriptor is closed on exec.
Fd move_to_high_number(Fd file);

/// Opens /dev/null in the place of each closed standard stream, because the next file to be opened
/// would otherwise receive all that is printed. Child processes still find those streams closed.
void reserve_standard_streams();

}  // namespace gpuharness::os
