#pragma once

#include "common/os/text.hpp"

/// The pass behind `gpuharness triage --under`. It runs the case alone under one of NVIDIA's tools,
/// prints the tool's output, and keeps that and any report in the attempt's folder. The command is
/// answered if neither the tool nor the case had a complaint.
namespace gpuharness::replay {

/// The values that --under accepts.
os::Strings tool_names();

}  // namespace gpuharness::replay
