#pragma once

#include <string_view>
#include <type_traits>

#include "common/journal/records.hpp"
#include "common/os/file.hpp"

/// The process's one journal. Writing takes no lock and allocates nothing, except to begin a new
/// chunk. Before open(), and in a forked child, it does nothing.
namespace gpuharness::journal {

/// Starts a journal in an empty file. Throws std::system_error.
void open(os::Fd file);
bool is_open();

/// Moves all threads on to a new scope, and restarts the numbering of launches.
ScopeId next_scope();
ScopeId scope();

std::uint64_t next_launch_number();
std::uint64_t launches_so_far();

/// By content, not address: the driver reuses the memory of an unloaded module's names.
inline TextId id_of(std::string_view text) {
  return text.empty() ? 0 : std::hash<std::string_view>{}(text) | 1U;
}

/// Texts past format::longest_text are cut.
TextId intern(std::string_view text);
inline TextId intern(const char* text) { return intern(std::string_view(text ? text : "")); }

void append_bytes(Tag tag, ScopeId in, const void* record, std::size_t size);

template <class Record>
void append(const Record& record, ScopeId in = scope()) {
  static_assert(std::has_unique_object_representations_v<Record>, "padding would be stored");
  append_bytes(Record::tag, in, &record, sizeof record);
}

/// Shows that this thread is inside a call, for the sake of a hang or a crash.
void enter_call(const Call& call);
void leave_call(std::uint64_t end, std::uint16_t result);

const Call& current_call();

void notice(NoticeKind kind, std::string_view text, std::uint64_t dropped = 0);

}  // namespace gpuharness::journal
