#pragma once

#include <string>

#include "tool/replay/relocation.hpp"
#include "tool/results/store.hpp"

/// A stored result names a program, its arguments, its environment and its working folder, and a
/// downloaded result may name anything. So `debug` and `triage` show the command of a replay, and
/// run it unasked only if there is reason to trust it.
namespace gpuharness::replay {

/// What the user's command line and surroundings say.
struct Consent {
  bool given = false;  ///< The user accepts whatever command the result names.
  Whereabouts named;
  os::Path own_root;  ///< The user's default artifact folder, if there is one.
};

/// Says why the user must confirm the attempt's command. The text is empty if there is no need.
std::string why_confirmation_is_needed(const results::Attempt& attempt, const Consent& consent);

struct ConfirmedReplay {
  support::PathMap moved;
  bool differs_from_recording = false;
};

/// Relocates the attempt's command, and puts the current folder in the place of a working folder
/// that is missing. It then prints the command and what differs from the recording, and asks at the
/// terminal if the command needs confirming. Throws std::runtime_error, which says what to do, if
/// the program is not found, there is no terminal or the user declines.
ConfirmedReplay show_and_confirm(results::Attempt& attempt, const Consent& consent);

}  // namespace gpuharness::replay
