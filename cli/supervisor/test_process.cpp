#include "cli/supervisor/test_process.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>

#include "harness/os/signals.hpp"

namespace gpuharness::cli {
namespace {
constexpr int follow_every_ms = 20;
}

TestProcess::TestProcess(os::Command command, Console& console) : console_(console) {
  const sigset_t relayed = os::relayed_signals();
  signals_ = os::Fd(signalfd(-1, &relayed, SFD_CLOEXEC | SFD_NONBLOCK));
  auto [ours, theirs] = os::Channel::pair();
  channel_ = std::move(ours);
  command.inherited = {theirs.fd()};
  command.environment[protocol::supervisor_variable] =
      std::to_string(getpid()) + ":" + std::to_string(theirs.fd());
  child_.emplace(command);
}

os::Exit TestProcess::watch() {
  while (!child_->poll()) {
    std::array<pollfd, 2> events{{{signals_.get(), POLLIN, 0}, {channel_.fd(), POLLIN, 0}}};
    poll(events.data(), events.size(), follow_every_ms);
    if (events[0].revents != 0) relay_signals();
    if (events[1].revents != 0) {
      serve_message();
    } else if (recording_) {
      recording_->follow();
    }
  }
  const os::Exit exit = *child_->poll();
  if (recording_) recording_->process_ended(exit);
  return exit;
}

void TestProcess::relay_signals() {
  signalfd_siginfo info{};
  while (read(signals_.get(), &info, sizeof info) == sizeof info) {
    const auto signal = static_cast<int>(info.ssi_signo);
    // The terminal signals the whole group, so the child has had those already.
    const bool from_keyboard = info.ssi_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (signal != SIGCHLD && !from_keyboard) child_->signal(signal);
  }
}

void TestProcess::serve_message() {
  using protocol::decode;
  using protocol::Kind;
  const auto message = channel_.receive();
  if (!message) {
    channel_ = {};
    return;
  }
  switch (protocol::kind_of(*message)) {
    case Kind::hello:
      return welcome(decode<protocol::Hello>(*message));
    case Kind::case_ended:
      protocol::send(channel_, recording_->case_ended(decode<protocol::CaseEnded>(*message).scope));
      return;
    case Kind::stop_request:
      recording_->debug_live(child_->pid(), decode<protocol::StopRequest>(*message));
      protocol::send(channel_, protocol::StopOver{});
      return;
    case Kind::paused:
      return recording_->paused_for_ide();
    case Kind::reply:
      return;
  }
}

void TestProcess::welcome(const protocol::Hello& hello) {
  protocol::Welcome reply;
  try {
    // A second greeting means that the program executed itself again.
    reply.journal = recording_.emplace(hello, console_).journal();
  } catch (const std::exception& error) {
    reply.problem = error.what();
  }
  protocol::send(channel_, reply);
}

}  // namespace gpuharness::cli
