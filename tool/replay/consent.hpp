#pragma once

#include <string>

#include "tool/results/store.hpp"

/// A stored result names a program, its arguments, its environment and its working folder, and a
/// downloaded result may name anything. So `debug` and `triage` show the command of a replay, and
/// run it unasked only if there is reason to trust it.
namespace gpuharness::replay {

/// What the user's command line and surroundings say.
struct Consent {
  bool given = false;  ///< The user accepts whatever command the result names.
  os::Path program;    ///< A program that the user has named, as an absolute path.
  os::Path own_root;   ///< The user's default artifact folder, if there is one.
};

/// Says why the user must confirm the attempt's command. The text is empty if there is no need.
std::string why_confirmation_is_needed(const results::Attempt& attempt, const Consent& consent);

/// Puts the program that the user has named, if any, in the place of the recorded one, and the
/// current folder in the place of a working folder that is missing. It then prints the command that
/// replays `attempt`, and asks at the terminal if that needs confirming. Throws std::runtime_error,
/// which says what to do, if there is no terminal or the user declines.
void show_and_confirm(results::Attempt& attempt, const Consent& consent);

}  // namespace gpuharness::replay
