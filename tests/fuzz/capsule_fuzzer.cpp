// A libFuzzer target for the reader of capsules. An input is either a capsule's whole file, or its
// content before compression, in which a mutation is not caught by the checksum.
#include <stdexcept>

#include "common/capsule/addresses.hpp"
#include "common/capsule/encoding.hpp"
#include "tool/results/capsule_file.hpp"

namespace gpuharness {
namespace {

/// Uses a capsule as its runner would, short of the GPU.
void use_capsule(const capsule::Capsule& capsule) {
  const auto allocations = capsule::covering_ranges(capsule.regions, 32 << 20, 2 << 20);
  capsule::AddressMoves moves;
  for (const capsule::Region& region : capsule.regions) {
    moves.add(region.address, region.address + 8, region.content.size());
    moves.add_loaded_addresses(region.content, capsule.launch.parameters, allocations);
    std::string content(region.content);
    moves.reversed().apply(content, region.address);
  }
}

void read_capsule(std::string_view bytes) {
  if (bytes.starts_with("gpuharness")) {
    const os::ScratchDir scratch;
    os::write_file(scratch.path() / "input", bytes);
    return use_capsule(results::OpenedCapsule(scratch.path() / "input").capsule());
  }
  const capsule::Capsule capsule = capsule::decode(bytes);
  if (capsule::encode(capsule) != bytes) throw std::logic_error("a capsule has two encodings");
  use_capsule(capsule);
}

}  // namespace
}  // namespace gpuharness

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    gpuharness::read_capsule({reinterpret_cast<const char*>(data), size});
  } catch (const std::runtime_error&) {
    return 0;  // The capsule was refused, with a message.
  }
  return 0;
}
