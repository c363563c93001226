#include "common/debuginfo/machine_code.hpp"

#include <algorithm>
#include <bit>

#include "common/debuginfo/byte_reader.hpp"

namespace gpuharness::debuginfo {
namespace {

/// The low nine bits of an instruction. NVIDIA does not publish them, so they were read from
/// nvdisasm's listings for sm_75 to sm_120. A test checks them against nvcc's output.
enum class Opcode : std::uint16_t {
  read_special = 0x005,
  read_special_uniform = 0x0cb,
  join = 0x141,
  yield = 0x146,
  branch = 0x147,
  sleep = 0x15d,
  first_texture_fetch = 0x160,
  last_texture_fetch = 0x16d,
  load = 0x180,
  load_global = 0x181,
  atomic = 0x18a,
  compare_and_swap = 0x18b,
  atomic_shared = 0x18c,
  compare_and_swap_shared = 0x18d,
  load_surface = 0x199,
  store_surface = 0x19d,
  barrier_in_memory = 0x1a7,
  atomic_global = 0x1a8,
  compare_and_swap_global = 0x1a9,
};

Opcode opcode_in(std::uint64_t low_half) { return static_cast<Opcode>(low_half & 0x1ff); }

}  // namespace

std::uint64_t code_hash(std::string_view code) {
  constexpr std::uint64_t odd_multiplier = 0x9e3779b97f4a7c15;
  std::uint64_t hash = code.size();
  for (ByteReader reader(code); reader.remaining() >= sizeof hash;)
    hash = (std::rotl(hash, 29) ^ reader.read<std::uint64_t>()) * odd_multiplier;
  return hash >> 16 | 1;
}

bool may_spin(std::string_view instruction, int major) {
  ByteReader reader(instruction);
  const auto low = reader.read<std::uint64_t>();
  const auto high = reader.read<std::uint64_t>();
  switch (opcode_in(low)) {
    case Opcode::load:
    case Opcode::load_global:
      // These bits hold the memory order and scope. The higher values are the strong orders.
      return (high >> 13 & 0xf) >= (major >= 8 ? 5U : 8U);
    case Opcode::read_special:
    case Opcode::read_special_uniform:
      // The registers 0x50 to 0x53 are the halves of the clock and of the global timer.
      return (high >> 8 & 0xfc) == 0x50;
    case Opcode::atomic:
    case Opcode::atomic_shared:
    case Opcode::atomic_global:
      // The old value goes to the register 0xff, which is always zero, if nothing uses it.
      return (low >> 16 & 0xff) != 0xff;
    case Opcode::yield:
      return major >= 9;  // For older GPUs the compiler puts it into ordinary loops too.
    case Opcode::sleep:
    case Opcode::compare_and_swap:
    case Opcode::compare_and_swap_shared:
    case Opcode::compare_and_swap_global:
    case Opcode::barrier_in_memory:
      return true;
    default:
      return false;
  }
}

bool uses_texture(std::string_view code) {
  for (ByteReader reader(code); !reader.at_end(); reader.skip(instruction_bytes / 2)) {
    const Opcode opcode = opcode_in(reader.read<std::uint64_t>());
    if ((opcode >= Opcode::first_texture_fetch && opcode <= Opcode::last_texture_fetch) ||
        opcode == Opcode::load_surface || opcode == Opcode::store_surface)
      return true;
  }
  return false;
}

std::string_view instruction_at(std::string_view code, std::size_t index) {
  return code.substr(std::min(code.size(), index * instruction_bytes), instruction_bytes);
}

bool is_part_of_join(std::string_view code, std::size_t index) {
  const auto opcode_at = [&](std::size_t at) {
    return opcode_in(ByteReader(instruction_at(code, at)).read<std::uint64_t>());
  };
  if (opcode_at(index) == Opcode::join) return true;
  return opcode_at(index) == Opcode::branch && index > 0 && opcode_at(index - 1) == Opcode::join;
}

}  // namespace gpuharness::debuginfo
