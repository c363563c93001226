#pragma once

#include "listeners/session/session.hpp"

/// Turns the settings that the user has given into those with which this process runs.
namespace gpuharness::listeners {

settings::Settings parse_settings_or_exit(const os::Variables& text);

/// Takes out of the settings what this process cannot do together with the rest.
void drop_impossible_checks(os::Variables& text, Unit unit);

/// Chooses a seed if the user gave none, and turns the known pools off. The seed and the settings
/// of the checks go into the environment, from which resumed processes, replays and a result's
/// `rerun` command all take them.
void pin_check_settings(settings::Settings& settings, const os::Variables& text);

}  // namespace gpuharness::listeners
