#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "common/os/file.hpp"

/// Compression with zlib, for large traces and for the data in a report page. It always favours
/// speed over size.
namespace gpuharness::results {

std::string gzip(std::string_view bytes);

/// Compresses one piece of a longer text on its own, without a header. Such pieces can be made in
/// parallel and then joined into one deflate stream, which the `last` piece ends.
std::string deflate_piece(std::string_view bytes, bool last);

/// Passes the content of a file from `offset` on to `receive` in pieces, decompressed if it is
/// gzipped. Throws std::runtime_error if the file is missing or damaged.
void read_decompressed(const os::Path& file, const std::function<void(std::string_view)>& receive,
                       std::size_t offset = 0);

}  // namespace gpuharness::results
