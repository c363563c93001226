#pragma once

#include "common/os/text.hpp"
#include "tool/replay/comparison/element_comparison.hpp"

/// The phrases in which a difference between two builds is reported.
namespace gpuharness::replay::comparison {

std::string number_at(const char* bytes, values::Format format);

/// Gives "element 7 of out in argument 2", counted from where that argument points.
std::string element_text(const Buffer& buffer, std::uint64_t offset, std::size_t width);

/// Says how a buffer of unknown type was read.
std::string guess_text(values::Format format);

/// Gives a line for each argument of `kernel` that is a number and differs between the builds.
os::Strings differing_arguments(const std::string& kernel, const LaunchImage& failing,
                                const LaunchImage& good);

}  // namespace gpuharness::replay::comparison
