#include "common/journal/writer.hpp"

#include <fcntl.h>
#include <pthread.h>

#include <sys/prctl.h>

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>

#include "common/journal/chunk_supply.hpp"
#include "common/journal/format.hpp"

namespace gpuharness::journal {
namespace {

using format::chunk_bytes;
using format::ChunkHeader;
using format::RecordHeader;

// Neither struct has a destructor: CUDA calls go on through static and thread-local destruction.
struct Shared {
  std::atomic<bool> open{false};
  ChunkSupply* chunks = nullptr;
  format::FileHeader* header = nullptr;

  pthread_key_t thread_exit{};

  std::atomic<ScopeId> scope{0};
  std::atomic<ScopeId> full_in{~ScopeId{0}};
  alignas(64) std::atomic<std::uint64_t> launches{0};
};

struct PerThread {
  ChunkHeader* chunk;
  Call call;
  ScopeId named_in;
  std::array<TextId, 256> written;
};

Shared shared;
thread_local PerThread self;

template <class T>
void publish(T& field, T value) {
  __atomic_store_n(&field, value, __ATOMIC_RELEASE);
}

void seal(void* /*key's value*/ = nullptr) {
  if (self.chunk == nullptr || !is_open()) return;
  self.chunk->current.name = 0;
  publish(self.chunk->sealed, 1U);
  shared.chunks->give_back(std::exchange(self.chunk, nullptr));
}

bool next_chunk() {
  if (shared.full_in == scope()) return false;  // Try again once a scope, not once a record.
  const int callers_errno = errno;
  auto* chunk = static_cast<ChunkHeader*>(shared.chunks->take());
  if (chunk == nullptr) {
    publish<std::uint64_t>(shared.header->error, errno);
    shared.full_in = scope();
  } else {
    *chunk = {0, static_cast<std::uint32_t>(gettid()), sizeof(ChunkHeader), 0, self.call};
    publish(chunk->magic, format::chunk_magic);
    seal();
    self.chunk = chunk;
    pthread_setspecific(shared.thread_exit, chunk);
  }
  errno = callers_errno;
  return chunk != nullptr;
}

/// The end of each chunk is kept for the records that outline a case, so that the case in which
/// the disk fills up still gets a result.
bool make_room(Tag tag, std::size_t bytes) {
  constexpr std::size_t reserve = 2 << 10;
  const auto fits = [&](std::size_t limit) {
    return self.chunk != nullptr && self.chunk->used + bytes <= limit;
  };
  if (fits(chunk_bytes - reserve) || next_chunk()) return true;
  return (tag <= Tag::failure || tag == Tag::fault) && fits(chunk_bytes);
}

bool write(Tag tag, ScopeId in, const void* fixed, std::size_t size, std::string_view tail = {}) {
  const std::size_t total = sizeof(RecordHeader) + format::padded(size + tail.size());
  if (!make_room(tag, total)) {
    __atomic_fetch_add(&shared.header->lost, 1, __ATOMIC_RELAXED);
    return false;
  }
  char* at = reinterpret_cast<char*>(self.chunk) + self.chunk->used;
  const RecordHeader header{tag, static_cast<std::uint16_t>(size + tail.size()), in};
  // Another core has touched these pages last, and the driver's next lock would wait for the
  // stores.
  __builtin_prefetch(at + 256, 1);
  __builtin_prefetch(at + 320, 1);
  std::memcpy(at, &header, sizeof header);
  std::memcpy(at + sizeof header, fixed, size);
  tail.copy(at + sizeof header + size, tail.size());
  publish(self.chunk->used, static_cast<std::uint32_t>(self.chunk->used + total));
  return true;
}

void name_thread() {
  self.named_in = scope();
  std::array<char, 17> name{};
  prctl(PR_GET_NAME, name.data());
  const Label label{intern(name.data()), Labelled::os_thread, static_cast<std::uint32_t>(gettid())};
  write(Label::tag, scope(), &label, sizeof label);
}

}  // namespace

void open(os::Fd file) {
  shared.chunks = new ChunkSupply(file.get());
  shared.header = static_cast<format::FileHeader*>(shared.chunks->take());
  if (shared.header == nullptr) os::throw_errno("cannot write the journal");
  file.release();
  shared.header->version = format::version;
  publish(shared.header->magic, format::file_magic);
  pthread_key_create(&shared.thread_exit, seal);
  pthread_atfork(nullptr, nullptr, [] { shared.open = false; });
  shared.open = true;
}

bool is_open() { return shared.open.load(std::memory_order_acquire); }

ScopeId next_scope() {
  shared.launches = 0;
  return ++shared.scope;
}

ScopeId scope() { return shared.scope.load(std::memory_order_relaxed); }
std::uint64_t next_launch_number() { return ++shared.launches; }
std::uint64_t launches_so_far() { return shared.launches; }

TextId intern(std::string_view text) {
  if (text.empty() || !is_open()) return 0;
  const TextId id = id_of(text);
  TextId& slot = self.written[(id >> 1) % self.written.size()];
  if (slot != id && write(Tag::text, 0, &id, sizeof id, text.substr(0, format::longest_text))) {
    slot = id;
  }
  return id;
}

void append_bytes(Tag tag, ScopeId in, const void* record, std::size_t size) {
  if (!is_open()) return;
  if (self.named_in != scope()) name_thread();
  write(tag, in, record, size);
}

const Call& current_call() { return self.call; }

void enter_call(const Call& call) {
  self.call = call;
  if (is_open() && (self.chunk != nullptr || next_chunk())) self.chunk->current = call;
}

void leave_call(std::uint64_t end, std::uint16_t result) {
  Call call = std::exchange(self.call, {});
  call.end = end;
  call.result = result;
  append(call);
  if (is_open() && self.chunk != nullptr) self.chunk->current.name = 0;
}

void notice(NoticeKind kind, std::string_view text, std::uint64_t dropped) {
  append(Notice{intern(text), dropped, kind});
}

}  // namespace gpuharness::journal
