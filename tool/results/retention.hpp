#pragma once

#include "common/settings/origin.hpp"

/// Bounds the disk use of an artifact folder. Only folders with a name that gpuharness gave them
/// are ever deleted, and no link is followed. What cannot be deleted is left.
namespace gpuharness::results {

/// Deletes the attempts at the same case, rank and shard that are not of its newest `runs` runs.
void keep_newest_runs(const os::Path& attempt_folder, std::uint64_t runs);

/// Deletes the attempts of other runs than `current`, oldest first, until the rest fit into
/// `megabytes`; then the largest traces of its own passing cases. Returns how many of those went.
std::size_t keep_within(const os::Path& root, std::uint64_t megabytes,
                        const settings::Origin& current);

}  // namespace gpuharness::results
