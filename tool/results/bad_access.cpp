#include "tool/results/bad_access.hpp"

#include <fmt/format.h>

namespace gpuharness::results {
namespace {

using journal::AccessSeen;

constexpr const char* unknown_writer = "something";

std::string where_outside(const journal::BadAccess& access) {
  const auto bytes = [](std::uint64_t count) { return os::counted(count, "byte", "bytes"); };
  const auto size = static_cast<std::int64_t>(access.allocation_bytes);
  if (access.offset < 0) {
    const std::uint64_t distance = -static_cast<std::uint64_t>(access.offset);
    return distance == access.bytes ? " just before" : ", starting " + bytes(distance) + " before";
  }
  if (access.offset < size) return fmt::format(" at offset {} of", access.offset);
  if (access.offset == size) return " just past the end of";
  return ", starting " + bytes(access.offset - size) + " past the end of";
}

const char* kind_word(journal::MemoryKind kind) {
  if (kind == journal::MemoryKind::device) return "";
  return kind == journal::MemoryKind::managed ? "managed " : "pinned ";
}

}  // namespace

analysis::Finding bad_access_finding(const journal::BadAccess& access, const journal::Names& names,
                                     HostCalls& calls, const std::string& subject) {
  const bool is_copy =
      access.seen == AccessSeen::copy_reads || access.seen == AccessSeen::copy_writes;
  const bool reads =
      access.seen == AccessSeen::copy_reads || access.seen == AccessSeen::kernel_reads;
  const HostCalls::Call& made = calls.in(names.text(access.allocated_at));
  const HostCalls::Call& copied = calls.in(names.text(access.copied_at));

  std::string message = subject.empty() ? unknown_writer : subject;
  if (is_copy) message = (reads ? "a copy" : "a copy or memset") + copied.text;
  const char* verb = reads ? "read" : "wrote";
  if (is_copy) verb = reads ? "tried to read" : "tried to write";  // It may have been refused.
  message += fmt::format(" {} {}{} {} {}-byte {}allocation{}", verb,
                         os::counted(access.bytes, "byte", "bytes"), where_outside(access),
                         made.text.empty() ? "a" : "the", access.allocation_bytes,
                         kind_word(access.kind), made.text.empty() ? "" : " made" + made.text);
  if (access.is_freed != 0)
    message += ", which had been freed" + calls.in(names.text(access.freed_at)).text;

  const os::Frame& place = is_copy ? copied.frame : made.frame;
  return {.rule = access.is_freed != 0 ? "use-after-free" : "out-of-bounds",
          .message = std::move(message),
          .bytes = access.allocation_bytes,
          .file = place.file,
          .line = place.line};
}

bool lacks_writer(const analysis::Finding& finding) {
  return (finding.rule == "out-of-bounds" || finding.rule == "use-after-free") &&
         finding.message.starts_with(unknown_writer);
}

}  // namespace gpuharness::results
