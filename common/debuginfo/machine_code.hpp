#pragma once

#include <cstdint>
#include <string_view>

/// What can be told from the machine code of compute capability 7.0 and later.
namespace gpuharness::debuginfo {

constexpr std::size_t instruction_bytes = 16;

/// Gives 48 bits, which JavaScript holds exactly, and never 0. Baselines store them, so the way of
/// computing them must not change.
std::uint64_t code_hash(std::string_view code);

/// Whether an instruction is of the kind with which a thread waits for another, or for time to
/// pass: a volatile or atomic load, a compare-and-swap or another atomic whose result is used, a
/// poll of a barrier, a sleep or a read of a clock. How often the code around it runs may then
/// depend on timing. `major` is that of the compute capability.
bool may_spin(std::string_view instruction, int major);

/// Whether any instruction in `code` reads a texture, or reads or writes a surface.
bool uses_texture(std::string_view code);

/// It is empty past the end of the code.
std::string_view instruction_at(std::string_view code, std::size_t index);

/// Whether an instruction is the BSYNC at which the paths of a branch meet again, or the jump that
/// follows it in a -G build.
bool is_part_of_join(std::string_view code, std::size_t index);

}  // namespace gpuharness::debuginfo
