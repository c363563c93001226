#include "tool/inventory/fatbin.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "common/debuginfo/byte_reader.hpp"

namespace gpuharness::inventory {
namespace {

constexpr const char* damaged_fatbin = "its device code is damaged";

struct FatbinHeader {
  static constexpr std::uint32_t expected_magic = 0xba55ed50;
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t content_bytes;
};

/// NVIDIA does not publish this layout. A test checks it against nvcc's output.
struct ImageHeader {
  enum Kind : std::uint16_t { ptx = 1, cubin = 2 };
  enum Flag : std::uint16_t { lz4 = 0x2000, zstd = 0x8000 };
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t padded_bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t architecture;
  std::uint32_t name_offset;
  std::uint32_t name_bytes;
  std::uint64_t flags;
  std::uint64_t unused;
  std::uint64_t unpacked_bytes;
};

/// These libraries are loaded only when they are needed, so that gpuharness builds without them and
/// starts no slower.
template <class Function>
Function* function_of(const char* library, const char* symbol) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  void* address = handle != nullptr ? dlsym(handle, symbol) : nullptr;
  if (address == nullptr)
    throw std::runtime_error(std::string("its device code is compressed; install ") + library);
  return reinterpret_cast<Function*>(address);
}

Fatbin read_images(std::string_view content) {
  Fatbin images;
  for (debuginfo::ByteReader reader(content); !reader.at_end();) {
    const auto header = debuginfo::ByteReader(reader).read<ImageHeader>();
    reader.skip(header.header_bytes);
    FatbinImage image{.is_ptx = header.kind == ImageHeader::ptx,
                      .architecture = header.architecture,
                      .stored = reader.bytes(header.padded_bytes),
                      .unpacked_bytes = header.unpacked_bytes};
    if (!reader.ok() || header.header_bytes < sizeof header)
      throw std::runtime_error(damaged_fatbin);
    if ((header.flags & ImageHeader::lz4) != 0) image.compression = FatbinImage::Compression::lz4;
    if ((header.flags & ImageHeader::zstd) != 0) image.compression = FatbinImage::Compression::zstd;
    if (image.compression != FatbinImage::Compression::none)
      image.stored = image.stored.substr(0, header.compressed_bytes);
    if (image.is_ptx || header.kind == ImageHeader::cubin) images.push_back(image);
  }
  return images;
}

}  // namespace

std::string FatbinImage::unpack() const {
  constexpr std::uint64_t most_bytes = 1 << 30;
  if (compression == Compression::none) return std::string(stored);
  if (std::max<std::uint64_t>(unpacked_bytes, stored.size()) > most_bytes)
    throw std::runtime_error("one of its source files has more than 1 GiB of device code");
  std::string image(unpacked_bytes, '\0');
  std::size_t bytes = 0;
  if (compression == Compression::zstd) {
    bytes = function_of<std::size_t(void*, std::size_t, const void*, std::size_t)>(
        "libzstd.so.1", "ZSTD_decompress")(image.data(), image.size(), stored.data(),
                                           stored.size());
  } else {
    bytes = function_of<int(const char*, char*, int, int)>("liblz4.so.1", "LZ4_decompress_safe")(
        stored.data(), image.data(), static_cast<int>(stored.size()),
        static_cast<int>(image.size()));
  }
  if (bytes != image.size()) throw std::runtime_error(damaged_fatbin);
  return image;
}

std::vector<Fatbin> read_fatbins(std::string_view section) {
  std::vector<Fatbin> fatbins;
  // The linker may put zeros between two fatbins.
  for (std::size_t start = 0; (start = section.find_first_not_of('\0', start)) != section.npos;) {
    debuginfo::ByteReader reader(section, start);
    const auto header = debuginfo::ByteReader(reader).read<FatbinHeader>();
    reader.skip(header.header_bytes);
    const std::string_view content = reader.bytes(header.content_bytes);
    if (header.magic != FatbinHeader::expected_magic || header.header_bytes < sizeof header ||
        !reader.ok())
      throw std::runtime_error(damaged_fatbin);
    fatbins.push_back(read_images(content));
    start = reader.offset();
  }
  return fatbins;
}

const FatbinImage* image_for(const Fatbin& fatbin, unsigned architecture) {
  const auto merit = [&](const FatbinImage& image) {
    const bool fits =
        image.architecture / 10 == architecture / 10 && image.architecture <= architecture;
    return std::tuple(!image.is_ptx, fits, image.architecture);
  };
  const auto best =
      std::max_element(fatbin.begin(), fatbin.end(),
                       [&](const auto& a, const auto& b) { return merit(a) < merit(b); });
  return best != fatbin.end() ? &*best : nullptr;
}

}  // namespace gpuharness::inventory
