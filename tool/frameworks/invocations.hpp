#pragma once

#include <string>

#include "common/protocol/invocation.hpp"

/// Questions about a stored invocation that callers can ask without knowing its framework.
namespace gpuharness::frameworks {

/// Runs exactly the case `target`, once, and writes none of the framework's report files.
protocol::Invocation alone(protocol::Invocation original, const protocol::CaseRef& target);

/// The invocation as one line for a POSIX shell.
std::string shell_command(const protocol::Invocation& invocation);

/// A text that is equal for two runs of the same command, whatever their seeds, ranks and shards.
std::string command_key(const protocol::Invocation& invocation);

/// The arguments that are the program's own. A framework's flags choose cases, repeat them and name
/// report files, but never make a case another one.
os::Strings own_arguments(const protocol::Invocation& invocation);

/// Whether a replay must not inherit this variable, because some framework obeys it.
bool steers_a_framework(const std::string& variable);

}  // namespace gpuharness::frameworks
