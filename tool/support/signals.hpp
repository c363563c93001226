#pragma once

#include <csignal>

/// The tool installs no signal handlers. It blocks the signals that would end it and looks for them
/// when it is ready, so that it can first end its children and save what they recorded.
namespace gpuharness::support {

/// Blocks the relayed signals, and those that a failed write or a use of the terminal would raise.
void hold_signals();

/// Makes a write beyond the limit on file sizes fail with an error, and not end this process.
void hold_file_size_signal();

/// The held signals that a supervisor passes on to its test process, and SIGCHLD.
sigset_t relayed_signals();

/// The signal mask from before any signal was held. Children are started with it.
const sigset_t& original_signal_mask();

/// Whether `signal` asks a process to end: SIGINT, SIGTERM, SIGHUP or SIGQUIT.
bool asks_to_end(int signal);

/// Whether a held signal that asks this process to end is pending. Long waits check it and give up.
bool interrupted();

/// Ends this process by `signal`, as its test process ended. It writes no core file, which might
/// replace that of the test process.
[[noreturn]] void die_by(int signal);

}  // namespace gpuharness::support
