#pragma once

#include "tool/results/result.hpp"
#include "tool/support/path_map.hpp"

/// A result names the paths of the machine that recorded it. These functions find the same things
/// on this machine, and say what is not the same.
namespace gpuharness::replay {

/// What the user's command line names in place of the recorded paths, as absolute paths.
struct Whereabouts {
  os::Path program;
  os::Path build_tree;
};

struct Relocation {
  support::PathMap moved;
  /// The checkout that stands for the recorded one. Both its members are empty if none was found.
  results::Build checkout;
};

/// Rewrites the result's invocation for this machine. With nothing `named`, the recorded paths stay
/// if they exist, and a build tree is otherwise looked for near `here`. Nothing changes if the
/// program is not found. Throws std::runtime_error if the named tree lacks it, or if several fit.
Relocation relocate(results::Result& result, const Whereabouts& named, const os::Path& here);

/// A program that was moved with its build tree still looks for its libraries in the old place.
/// This adds their new folders to its LD_LIBRARY_PATH.
void follow_moved_libraries(protocol::Invocation& invocation, const support::PathMap& moved);

/// What a replay runs with. Whatever is not known is empty.
struct Surroundings {
  results::Build build;
  os::Strings gpus;
  std::string driver;
};

/// Asking for the GPUs starts CUDA in another process, which takes a moment.
Surroundings surroundings_of(const os::Path& program, const Relocation& relocation, bool with_gpus);

/// Gives a sentence for each thing that is known on both sides and differs.
os::Strings differences_from_recording(const results::Result& recorded, const Surroundings& now);

}  // namespace gpuharness::replay
