#pragma once

#include <string>

#include "debughooks/launch_buffers.hpp"
#include "harness/intercept/calls.hpp"

namespace gpuharness::debughooks {

/// Describes the arguments of a launch that is passing through the chain on this thread, for the
/// user to read at a debugger's stop. Each line ends with a line feed. Pointers into `blocks` are
/// given as allocation and offset. The text is empty for a graph or a kernel without arguments.
std::string describe_arguments(const intercept::LaunchCall& call, const Blocks& blocks);

/// Gives the same text for arguments that have been looked up already.
std::string describe_arguments(const std::vector<Argument>& arguments, const Blocks& blocks);

}  // namespace gpuharness::debughooks
