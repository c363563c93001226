#pragma once

#include "common/protocol/invocation.hpp"

namespace gpuharness::frameworks {

/// Runs exactly this case, once, and writes none of the framework's report files.
protocol::Invocation alone(protocol::Invocation original, const protocol::CaseRef& target);

/// Runs the original cases in the original order, through the target's iteration.
protocol::Invocation in_original_order(protocol::Invocation original,
                                       const protocol::CaseRef& target);

/// Arguments with which Google Benchmark runs exactly these benchmarks.
os::Strings with_benchmarks(os::Strings arguments, const os::Strings& names);

/// Arguments with which it runs each benchmark briefly, in order, and writes no report.
/// With `repeated` it still does as many repetitions as the user asked for.
os::Strings for_capture_pass(os::Strings arguments, bool repeated = false);

/// Arguments with which it prints the names of the benchmarks that it would run, and nothing else.
os::Strings for_listing(os::Strings arguments);

/// Arguments that make the first iteration use `seed`.
os::Strings with_seed(os::Strings arguments, std::uint32_t seed);

/// The invocation as one line for a POSIX shell.
std::string shell_command(const protocol::Invocation& invocation);

/// A text that is equal for two runs of the same command, whatever their seeds, ranks and shards.
std::string command_key(const protocol::Invocation& invocation);

}  // namespace gpuharness::frameworks
