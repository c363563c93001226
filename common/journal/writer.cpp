#include "common/journal/writer.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace gpuharness::journal {
namespace {

using format::chunk_bytes;
using format::ChunkHeader;
using format::RecordHeader;

/// Stores a value that tells the reader, in another process, that earlier stores are complete.
template <class T>
void publish(T& field, T value) {
  __atomic_store_n(&field, value, __ATOMIC_RELEASE);
}

std::string_view bytes_of(const void* record, std::size_t size) {
  return {static_cast<const char*>(record), size};
}

}  // namespace

/// This has no destructor, so that it stays usable while the thread's other objects are destroyed.
struct Writer::ThreadState {
  const Writer* owner;
  ChunkHeader* chunk;
  Call call;
  ScopeId named_in;                     ///< The latest scope that has this thread's name.
  std::array<TextId, 256> known_texts;  ///< A cache of the texts that this thread has stored.
};

Writer::ThreadState& Writer::this_thread() {
  thread_local ThreadState state;
  // A test process has a single writer, but a unit test may make one after another.
  if (state.owner != this) [[unlikely]]
    state = {this};
  return state;
}

void Writer::open(os::Fd file) {
  chunks_ = new ChunkSupply(std::move(file));
  header_ = static_cast<format::FileHeader*>(chunks_->take());
  if (header_ == nullptr) os::throw_errno("cannot write the journal");
  header_->version = format::version;
  publish(header_->magic, format::file_magic);
  pthread_key_create(&thread_exit_, [](void* writer) {
    auto& self = *static_cast<Writer*>(writer);
    self.seal_chunk(self.this_thread());
  });
  open_ = true;
}

void Writer::seal_chunk(ThreadState& thread) {
  if (thread.chunk == nullptr || !is_open()) return;
  thread.chunk->current.name = 0;
  publish(thread.chunk->sealed, 1U);
  chunks_->give_back(std::exchange(thread.chunk, nullptr));
}

bool Writer::begin_chunk(ThreadState& thread) {
  // On a full disk, trying again for every record would slow the test down greatly.
  if (disk_full_in_ == scope()) return false;
  const int callers_errno = errno;
  auto* chunk = static_cast<ChunkHeader*>(chunks_->take());
  if (chunk == nullptr) {
    publish<std::uint64_t>(header_->error, errno);
    disk_full_in_ = scope();
  } else {
    *chunk = {0, static_cast<std::uint32_t>(gettid()), sizeof(ChunkHeader), 0, thread.call};
    publish(chunk->magic, format::chunk_magic);
    seal_chunk(thread);
    thread.chunk = chunk;
    pthread_setspecific(thread_exit_, this);
  }
  errno = callers_errno;
  return chunk != nullptr;
}

/// The end of each chunk is reserved for the few records that outline a case, so that the case in
/// which the disk fills up still gets a result.
bool Writer::make_room(ThreadState& thread, Tag tag, std::size_t bytes) {
  constexpr std::size_t reserve = 2 << 10;
  const auto fits_below = [&](std::size_t limit) {
    return thread.chunk != nullptr && thread.chunk->used + bytes <= limit;
  };
  if (fits_below(chunk_bytes - reserve) || begin_chunk(thread)) return true;
  const bool outlines_a_case = tag <= Tag::failure || tag == Tag::fault;
  return outlines_a_case && fits_below(chunk_bytes);
}

bool Writer::write(ThreadState& thread, Tag tag, ScopeId scope, std::string_view fixed,
                   std::string_view tail) {
  const std::size_t size = fixed.size() + tail.size();
  const std::size_t total = sizeof(RecordHeader) + format::padded(size);
  if (!make_room(thread, tag, total)) {
    __atomic_fetch_add(&header_->lost, 1, __ATOMIC_RELAXED);
    return false;
  }
  char* at = reinterpret_cast<char*>(thread.chunk) + thread.chunk->used;
  const RecordHeader header{tag, static_cast<std::uint16_t>(size), scope};
  // Another core faulted these pages in, so storing to them misses the cache, and the next lock
  // that the CUDA driver takes would wait for those stores. Fetching ahead hides the miss.
  __builtin_prefetch(at + 256, 1);
  __builtin_prefetch(at + 320, 1);
  std::memcpy(at, &header, sizeof header);
  std::memcpy(at + sizeof header, fixed.data(), fixed.size());
  tail.copy(at + sizeof header + fixed.size(), tail.size());
  publish(thread.chunk->used, static_cast<std::uint32_t>(thread.chunk->used + total));
  return true;
}

void Writer::write_thread_name(ThreadState& thread) {
  thread.named_in = scope();
  std::array<char, 17> name{};
  prctl(PR_GET_NAME, name.data());
  const Label label{intern(name.data()), Labelled::os_thread, static_cast<std::uint32_t>(gettid())};
  write(thread, Label::tag, scope(), bytes_of(&label, sizeof label));
}

TextId Writer::intern(std::string_view text) {
  if (text.empty() || !is_open()) return 0;
  ThreadState& thread = this_thread();
  const TextId id = id_of(text);
  TextId& slot = thread.known_texts[(id >> 1) % thread.known_texts.size()];
  if (slot == id) return id;
  if (write(thread, Tag::text, 0, bytes_of(&id, sizeof id), text.substr(0, format::longest_text)))
    slot = id;
  return id;
}

void Writer::append_bytes(Tag tag, ScopeId scope, const void* record, std::size_t size) {
  if (!is_open()) return;
  ThreadState& thread = this_thread();
  if (thread.named_in != this->scope()) write_thread_name(thread);
  write(thread, tag, scope, bytes_of(record, size));
}

const Call& Writer::current_call() { return this_thread().call; }

void Writer::enter_call(const Call& call) {
  ThreadState& thread = this_thread();
  thread.call = call;
  if (is_open() && (thread.chunk != nullptr || begin_chunk(thread))) thread.chunk->current = call;
}

void Writer::leave_call(std::uint64_t end, std::uint16_t result) {
  ThreadState& thread = this_thread();
  Call call = std::exchange(thread.call, {});
  call.end = end;
  call.result = result;
  append(call);
  if (is_open() && thread.chunk != nullptr) thread.chunk->current.name = 0;
}

}  // namespace gpuharness::journal
