#pragma once

#include <string>

#include "common/os/file.hpp"

namespace gpuharness::results {

/// A text that stays the same for as long as `folder` exists, and that a copy of the folder does
/// not share. No archive can choose the stamp of a folder that it unpacks, so a result that holds
/// its folder's stamp was made in that folder. The text is empty if there is no such folder.
std::string stamp_of(const os::Path& folder);

}  // namespace gpuharness::results
