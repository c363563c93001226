#pragma once

#include "common/settings/origin.hpp"

/// Bounds the disk use of an artifact folder. own_files.hpp decides what may be deleted.
/// Whatever cannot be deleted is left without an error.
namespace gpuharness::results {

/// Deletes old attempts beside `attempt_folder`, so that the newest `runs` runs of its case remain,
/// its own included. The attempts of other ranks and shards are left alone.
void keep_newest_runs(const os::Path& attempt_folder, std::uint64_t runs);

/// Makes the artifact folder `root` fit into `megabytes`, if it can. It first deletes the attempts
/// of runs other than `current`, oldest first, and then the largest traces of the current run's
/// passing cases. Returns the number of those traces.
std::size_t keep_within(const os::Path& root, std::uint64_t megabytes,
                        const settings::Origin& current);

}  // namespace gpuharness::results
