#pragma once

#include <optional>

#include "tool/results/store.hpp"

/// Decides which files in an artifact folder gpuharness wrote, and deletes only those. A name is no
/// proof. An attempt is gpuharness's own if its result opens and says that it belongs where it is.
namespace gpuharness::results {

/// Reads the attempt in ROOT/PROGRAM/CASE/ATTEMPT. Gives nothing if it is not provably one that
/// gpuharness stored there, or if it is reached through a link below ROOT.
std::optional<Attempt> own_attempt_in(const os::Path& folder);

/// Whether gpuharness gives this name to a result, a trace or an unfinished file.
bool is_artifact_name(const std::string& name);

/// Whether the result beside `file` lists it as the output of a replay.
bool is_saved_replay_file(const os::Path& file);

/// Deletes the artifacts of an attempt from own_attempt_in(), and then its folder and that of its
/// case if they are empty. Other files stay.
void remove_attempt(const Attempt& attempt);

/// Does nothing, and returns false, if own_attempt_in() gives nothing.
bool remove_attempt(const os::Path& folder);

/// Deletes the unfinished files that a killed supervisor left in an attempt that is now saved.
void remove_unfinished_files(const Attempt& attempt);

/// Deletes the trace of an attempt from own_attempt_in(), after saving a result without it.
void remove_trace(Attempt& attempt);

}  // namespace gpuharness::results
