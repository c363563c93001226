#pragma once

#include <string>
#include <string_view>

#include "common/capsule/capsule.hpp"

/// The bytes of a capsule, before compression. Every number takes eight bytes, lowest first. A text
/// or a list begins with its length.
namespace gpuharness::capsule {

/// An encoded capsule is never larger. The rest beyond `largest_content` is for names and sources.
constexpr std::uint64_t largest_encoding = largest_content + (128 << 20);

std::string encode(Capsule capsule);

/// The result refers to `bytes`, which may come from anywhere. Throws std::runtime_error, whose
/// message says what is wrong with them.
Capsule decode(std::string_view bytes);

}  // namespace gpuharness::capsule
