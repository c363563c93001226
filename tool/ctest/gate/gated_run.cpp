#include "tool/ctest/gate/gated_run.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/protocol/refusal_log.hpp"
#include "tool/support/orphans.hpp"
#include "tool/support/signals.hpp"

namespace gpuharness::ctest {
namespace {

constexpr int gate_poll_ms = 50;
constexpr std::size_t most_held_bytes = 64 << 20;

/// CTest's search for timeout_takeover_line grows with the square of the output, and ends once the
/// line is found. This much takes it a fraction of a second.
constexpr std::uint64_t most_searched_bytes = 4'000'000'000;

std::string read_available(int fd) {
  std::array<char, 1 << 16> buffer;
  const ssize_t count = read(fd, buffer.data(), buffer.size());
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

}  // namespace

GatedRun::GatedRun(support::Command command, const os::Path& refusal_log, TestTimeout& timeout)
    : timeout_(timeout) {
  const sigset_t relayed = support::relayed_signals();
  signals_ = os::Fd(signalfd(-1, &relayed, SFD_CLOEXEC | SFD_NONBLOCK));
  command.environment.erase(protocol::refusal_log_variable);
  if (!refusal_log.empty()) {
    log_ = os::open_file(refusal_log, O_RDWR | O_CREAT | O_TRUNC);
    command.environment[protocol::refusal_log_variable] = refusal_log;
  }

  // CTest too gives a test one pipe for both of its streams.
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) os::throw_errno("cannot create a pipe");
  output_ = os::Fd(ends[0]);
  const os::Fd write_end(ends[1]);
  command.output = command.errors = write_end.get();
  child_.emplace(command);
}

support::Exit GatedRun::wait() {
  while (!child_->poll()) {
    std::array<pollfd, 2> events{{{signals_.get(), POLLIN, 0}, {output_.get(), POLLIN, 0}}};
    poll(events.data(), events.size(), gate_poll_ms);
    if (events[0].revents != 0) relay_signals();
    if (events[1].revents != 0) read_output();
    // The log is read after the output, so it has every refusal that came before that output.
    read_refusals();
    if (!refusals_.any_unanswered() || timeout_.is_near() || held_.size() > most_held_bytes) {
      release_output();
    }
    if (timeout_.has_passed()) end_at_timeout();
  }
  relay_signals();
  int unread = 0;
  if (output_) ioctl(output_.get(), FIONREAD, &unread);
  while (unread > 0 && output_) unread -= static_cast<int>(read_output());
  read_refusals();
  leave_relay_for_descendants();

  const support::Exit exit = *child_->poll();
  if (support::asks_to_end(exit.signal)) was_cut_short_ = true;
  return exit;
}

void GatedRun::relay_signals() {
  signalfd_siginfo info{};
  while (read(signals_.get(), &info, sizeof info) == sizeof info) {
    const auto signal = static_cast<int>(info.ssi_signo);
    if (signal == SIGCHLD) continue;
    // Any of the others may be the test's TIMEOUT_SIGNAL_NAME.
    was_cut_short_ = true;
    // The terminal signals the whole process group, so the child has had those signals already.
    if (info.ssi_code != SI_KERNEL) child_->signal(signal);
  }
}

/// Closes the pipe at its end.
std::size_t GatedRun::read_output() {
  const std::string text = read_available(output_.get());
  if (text.empty()) output_ = {};
  held_ += text;
  return text.size();
}

void GatedRun::read_refusals() {
  while (log_) {
    const std::string bytes = read_available(log_.get());
    if (bytes.empty()) return;
    refusals_.read(bytes);
  }
}

void GatedRun::release_output() {
  const std::string text = std::exchange(held_, {});
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view piece = rest.substr(0, 1 << 16);
    const std::size_t whole_lines = piece.rfind('\n') + 1;
    print(piece.substr(0, whole_lines));
    if (whole_lines > 0 && bytes_searched_by_ctest_ > most_searched_bytes) timeout_.take_over();
    print(piece.substr(whole_lines));
    rest.remove_prefix(piece.size());
  }
}

void GatedRun::print(std::string_view text) {
  if (text.empty()) return;
  os::write_all(STDOUT_FILENO, text);
  within_line_ = !text.ends_with('\n');
  bytes_printed_ += text.size();
  bytes_searched_by_ctest_ += bytes_printed_ * std::count(text.begin(), text.end(), '\n');
}

void GatedRun::end_line() {
  if (within_line_) print("\n");
}

/// CTest would kill the test's descendants too.
void GatedRun::end_at_timeout() {
  was_cut_short_ = true;
  const support::Orphans orphans;
  child_->kill();
  orphans.kill_all();
  release_output();
  end_line();
  os::say(STDOUT_FILENO,
          "the test was killed at its timeout of " + os::seconds_text(timeout_.limit()->count()));
}

/// A process that the test has left running may still have the pipe. It would die of SIGPIPE if the
/// gate closed that, and CTest is to decide how long it waits for such a process.
void GatedRun::leave_relay_for_descendants() {
  pollfd event{output_.get(), POLLIN, 0};
  const bool is_closed = !output_ || (poll(&event, 1, 0) == 1 && (event.revents & POLLIN) == 0);
  if (is_closed || fork() != 0) return;
  pthread_sigmask(SIG_SETMASK, &support::original_signal_mask(), nullptr);
  // CTest ends the test at its timeout, unless the gate has taken that over or does so later.
  while (!timeout_.is_overdue_by(os::Seconds(1))) {
    if (poll(&event, 1, gate_poll_ms) != 1) continue;
    const std::string text = read_available(output_.get());
    if (text.empty() || !os::write_all(STDOUT_FILENO, text)) break;
  }
  _exit(0);
}

}  // namespace gpuharness::ctest
