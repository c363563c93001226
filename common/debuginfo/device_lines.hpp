#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/os/stack.hpp"
#include "common/os/text.hpp"

/// Source lines of device code, from the line table that `nvcc -lineinfo` or `-G` puts in a cubin.
namespace gpuharness::debuginfo {

/// The source lines of the instruction `offset` bytes into the function `symbol`: first the line
/// itself, and then each call through which it was inlined. Only `file` and `line` are set. The
/// stack is empty if the cubin has no line table for the function, or is damaged.
os::Stack device_frames(std::string_view cubin, const std::string& symbol, std::uint64_t offset);

/// The symbols of the kernels and device functions that have a code section of their own.
os::Strings device_functions(std::string_view cubin);

/// The innermost frame in the user's own code of the last instruction at or before `offset` that
/// has such a frame, or else of the first one after it. In a Thrust or CUB kernel that is a line of
/// the user's functor. Its `line` is 0 if the function holds none of the user's code.
os::Frame nearest_user_frame(std::string_view cubin, const std::string& symbol,
                             std::uint64_t offset);

}  // namespace gpuharness::debuginfo
