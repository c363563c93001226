#include "tool/supervisor/children.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "tool/replay/early_preload.hpp"

namespace gpuharness::supervisor {
namespace {

void tell_of_children(const LiveJournal& parents, bool has_children) {
  const std::uint64_t flag = has_children ? 1 : 0;
  const os::Fd file(open(parents.path().c_str(), O_WRONLY | O_CLOEXEC));
  [[maybe_unused]] const auto written =
      pwrite(file.get(), &flag, sizeof flag, offsetof(journal::format::FileHeader, has_children));
}

}  // namespace

const os::Path& Children::folder() { return (folder_ ? *folder_ : folder_.emplace()).path(); }

void Children::offer(protocol::Welcome& welcome, const settings::Settings& settings) {
  if (settings.sanitizing() || !settings.use_cupti || !(settings.profiling() || settings.shaking()))
    return;
  welcome.child_listener = os::Listener::random_name();
  listener_.emplace(welcome.child_listener);
  if (settings.needs_entry_points()) welcome.child_preload = replay::link_to_preload(folder());
}

void Children::admit(os::Channel caller, const LiveJournal* parents) try {
  const auto greeting = caller && caller.readable(os::Seconds(5)) ? caller.receive() : std::nullopt;
  if (!greeting || parents == nullptr) return;
  const auto hello = protocol::decode<protocol::Hello>(*greeting);
  const os::Path file = folder() / std::to_string(++admitted_);
  journal::JournalReader journal(os::open_file(file, O_RDWR | O_CREAT));
  tell_of_children(*parents, true);
  protocol::send(caller, protocol::Welcome{.journal = file, .is_child = true});
  const std::string program = os::Path(hello.invocation.program).filename();
  children_.push_back({program + " (process " + std::to_string(hello.pid) + ")", std::move(caller),
                       file, std::move(journal)});
} catch (const std::exception& error) {
  os::say(STDERR_FILENO, std::string("a child process runs unrecorded: ") + error.what());
}

/// A child that is stopped or stuck is waited for once, and not again until it has answered.
void Children::flush_all() {
  const auto take_answer = [](Child& child, os::Seconds patience) {
    if (!child.channel || !child.channel.readable(patience)) return;
    if (!child.channel.receive()) child.channel = {};
    child.owes_answer = false;
  };
  std::vector<Child*> asked;
  for (Child& child : children_) {
    take_answer(child, {});
    if (!child.channel || std::exchange(child.owes_answer, true)) continue;
    protocol::send(child.channel, protocol::FlushRequest{});
    asked.push_back(&child);
  }
  const os::Stopwatch watch;
  const os::Seconds limit = 2 * protocol::FlushRequest::longest_wait;
  for (Child* child : asked) take_answer(*child, std::max(limit - watch.elapsed(), os::Seconds(0)));
}

void Children::collect(journal::ScopeId scope, LiveJournal& parents) {
  if (children_.empty()) return;
  flush_all();
  for (Child& child : children_) {
    parents.add_child(scope, child.title, child.journal, /*has_ended=*/!child.channel);
    if (!child.channel) unlink(child.file.c_str());
  }
  children_.remove_if([](const Child& child) { return !child.channel; });
  tell_of_children(parents, !children_.empty());
}

}  // namespace gpuharness::supervisor
