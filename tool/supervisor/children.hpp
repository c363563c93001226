#pragma once

#include <list>
#include <optional>
#include <string>

#include "common/protocol/messages.hpp"
#include "tool/supervisor/live_journal.hpp"

namespace gpuharness::supervisor {

/// The further processes that use CUDA during the life of one test process. Each records into a
/// journal of its own, which is read whenever a scope of the test process ends.
class Children {
 public:
  /// Says in the greeting's answer how the test process's children are to find this object.
  void offer(protocol::Welcome& welcome, const settings::Settings& settings);

  /// It becomes readable when a child connects. It is -1 before offer().
  int fd() const { return listener_ ? listener_->fd() : -1; }
  os::Channel accept() const { return listener_->accept(); }

  /// Welcomes the process that has connected. If there is no `parents` journal, it goes unrecorded.
  void admit(os::Channel caller, const LiveJournal* parents);

  /// Has the children finish their GPU work, and makes what they have done since the last call a
  /// part of `scope`.
  void collect(journal::ScopeId scope, LiveJournal& parents);

 private:
  struct Child {
    std::string title;
    os::Channel channel;  ///< It is empty once the child has ended.
    os::Path file;
    journal::JournalReader journal;
    bool owes_answer = false;
  };

  void flush_all();
  const os::Path& folder();

  std::optional<os::Listener> listener_;
  std::optional<os::ScratchDir> folder_;
  std::list<Child> children_;
  std::uint64_t admitted_ = 0;
};

}  // namespace gpuharness::supervisor
