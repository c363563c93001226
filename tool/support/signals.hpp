#pragma once

#include <csignal>

namespace gpuharness::support {

/// Blocks the signals that would end this process, so that it can first clean up after itself.
/// Children start with the mask that was in force before.
void hold_signals();

/// The held signals that are passed on to a child, and SIGCHLD.
sigset_t relayed_signals();
const sigset_t& original_signal_mask();

/// Whether `signal` asks a process to end: SIGINT, SIGTERM, SIGHUP or SIGQUIT.
bool asks_to_end(int signal);

/// Whether such a signal is waiting. Long waits check this and give up.
bool interrupted();

/// Ends this process by `signal`, without a core file of its own.
[[noreturn]] void die_by(int signal);

}  // namespace gpuharness::support
