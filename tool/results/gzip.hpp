#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/os/file.hpp"

namespace gpuharness::results {

/// Compressed for speed, not size.
std::string gzip(std::string_view bytes);

/// Raw deflate data that the next piece's may follow, unless it is the `last`.
std::string deflate_piece(std::string_view bytes, bool last);

/// Gives a file's content in pieces, unpacked if it is gzipped. Throws std::runtime_error if it is
/// missing or damaged.
void read_unpacked(const os::Path& file, const std::function<void(std::string_view)>& take);

}  // namespace gpuharness::results
