#pragma once

#include <string>

#include "common/settings/settings.hpp"

/// Disturbs what correct code cannot depend on: the relative speed of streams, and the content of
/// new memory.
namespace gpuharness::capture::shake {

/// Must come before the program's first CUDA call. Throws std::runtime_error.
void start(const settings::Settings& settings);

/// A case's delays follow from the seed and its name alone, so it can be repeated by itself.
void begin_case(const std::string& name);

}  // namespace gpuharness::capture::shake
