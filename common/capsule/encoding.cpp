#include "common/capsule/encoding.hpp"

#include <elf.h>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "common/debuginfo/byte_reader.hpp"
#include "common/debuginfo/cubin.hpp"

namespace gpuharness::capsule {
namespace {

using debuginfo::ByteReader;

void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

class Encoder {
 public:
  void operator()(auto&... values) { (put(values), ...); }
  std::string bytes;

 private:
  void put_number(std::uint64_t number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  template <class T>
  void put(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      put_number(static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      put_number(value.size());
      bytes += value;
    } else {
      value.fields(*this);
    }
  }

  void put(Triple& triple) { (*this)(triple[0], triple[1], triple[2]); }

  template <class T>
  void put(std::vector<T>& items) {
    put_number(items.size());
    for (T& item : items) put(item);
  }
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : reader_(bytes) {}
  void operator()(auto&... values) { (get(values), ...); }
  bool at_end() const { return reader_.at_end(); }

 private:
  std::uint64_t number_up_to(std::uint64_t largest) {
    const auto number = reader_.read<std::uint64_t>();
    require(reader_.ok(), "its content is cut short");
    require(number <= largest, "a number or a length in it is too large");
    return number;
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(number_up_to(static_cast<std::uint64_t>(T::last)));
    } else if constexpr (std::is_scalar_v<T>) {
      value = static_cast<T>(number_up_to(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      value = reader_.bytes(number_up_to(largest_content));
      require(reader_.ok(), "its content is cut short");
    } else {
      value.fields(*this);
    }
  }

  void get(Triple& triple) { (*this)(triple[0], triple[1], triple[2]); }

  template <class T>
  void get(std::vector<T>& items) {
    for (auto left = number_up_to(most_regions); left > 0; --left) get(items.emplace_back());
  }

  ByteReader reader_;
};

/// The CUDA driver is given a cubin without its size, so all that its headers name must lie in it.
bool is_whole_cubin(std::string_view image) {
  const auto file = ByteReader(image).read<Elf64_Ehdr>();
  if (!image.starts_with(ELFMAG) || file.e_machine != EM_CUDA) return false;
  const auto holds = [&](std::uint64_t offset, std::uint64_t size) {
    return offset <= image.size() && size <= image.size() - offset;
  };
  ByteReader sections(image, file.e_shoff);
  for (auto left = debuginfo::ElfFile(image).sections().size(); left > 0; --left) {
    const auto section = sections.read<Elf64_Shdr>();
    // NVIDIA's own types of section may, like SHT_NOBITS, have a size and no bytes.
    const bool has_bytes = section.sh_type != SHT_NULL && section.sh_type != SHT_NOBITS &&
                           section.sh_type < SHT_LOPROC;
    if (has_bytes && !holds(section.sh_offset, section.sh_size)) return false;
  }
  return holds(file.e_phoff, std::uint64_t{file.e_phnum} * file.e_phentsize);
}

void check_regions(const std::vector<Region>& regions) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> allocations;
  for (const Region& region : regions) {
    require(may_be_address(region.address) && !region.content.empty(),
            "a region of memory in it is empty, or has an impossible address");
    if (!region.is_variable()) allocations.emplace_back(region.address, region.end());
  }
  std::sort(allocations.begin(), allocations.end());
  const auto overlap = [](const auto& a, const auto& b) { return a.second > b.first; };
  require(std::adjacent_find(allocations.begin(), allocations.end(), overlap) == allocations.end(),
          "two allocations in it overlap");
}

}  // namespace

std::string encode(Capsule capsule) {
  Encoder encoder;
  std::uint64_t bytes = capsule.cubin.size();
  for (const Region& region : capsule.regions) bytes += region.content.size();
  encoder.bytes.reserve(bytes + bytes / 8);
  encoder(capsule);
  return std::move(encoder.bytes);
}

Capsule decode(std::string_view bytes) {
  Capsule capsule;
  Decoder decoder(bytes);
  decoder(capsule);
  require(decoder.at_end(), "it goes on after its last member");
  check_regions(capsule.regions);
  const bool finished = capsule.outcome.ending == Outcome::Ending::finished;
  require(capsule.outcome.digests.size() == (finished ? capsule.regions.size() : 0),
          "its digests do not fit its memory");
  for (const LaunchAttribute& attribute : capsule.launch.attributes)
    require(LaunchAttribute::is_kept(attribute.id), "it has an unknown launch attribute");
  require(is_whole_cubin(capsule.cubin), "its device code is not a whole cubin");
  require(debuginfo::Cubin(capsule.cubin).find(capsule.launch.symbol) != nullptr,
          "its device code lacks its kernel");
  return capsule;
}

}  // namespace gpuharness::capsule
