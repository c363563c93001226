#pragma once

#include <string>

#include "common/os/file.hpp"
#include "common/os/text.hpp"

namespace gpuharness::ctest {

/// Returns the options of ctest that a test preset stands for, as far as they matter to gpuharness.
/// Whatever is not understood, be it a field or the whole preset, becomes a word that describes it.
/// parse_command_line() takes that word for an unknown option.
os::Strings options_of_preset(const os::Path& source_folder, const std::string& name);

}  // namespace gpuharness::ctest
