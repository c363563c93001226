#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/settings/settings.hpp"
#include "common/settings/value.hpp"

/// The table of all settings, with one row for each. The parser, the CMake commands and
/// `gpuharness doctor` take their lists from it, and a unit test checks docs/settings.md against
/// it.
namespace gpuharness::settings {

/// Says whether a project may give the setting in the DEFAULTS of a CMake command. CMake knows
/// these enumerators by name, in cmake/detail/defaults.cmake.
enum class AsDefault {
  refused,
  verbatim,
  build_path,   ///< A relative path starts from the current build folder.
  source_path,  ///< A relative path starts from the current source folder.
};

/// Says whether the probe programs of `gpuharness doctor` get the user's value of the setting.
enum class InDoctor {
  inherited,
  unset,  ///< The value would change what a check does, and so could make it fail.
};

struct Row {
  std::string_view name;  ///< The name has no GPUHARNESS_ prefix here.
  AsDefault as_default;
  InDoctor in_doctor;
  void (*read)(Settings& settings, const Value& value);  ///< It may throw SettingError.

  std::string variable() const { return std::string("GPUHARNESS_").append(name); }
};

/// Returns the rows in the order in which they are read.
std::span<const Row> table();

}  // namespace gpuharness::settings
