#pragma once

#include "tool/commands/commands.hpp"
#include "tool/replay/consent.hpp"

namespace gpuharness::commands {

/// What the command line of `debug` or `triage` allows. Throws std::runtime_error if --program
/// names no program, or --build no folder.
replay::Consent consent_of(const CaseArgument& which);

}  // namespace gpuharness::commands
