#include "common/journal/chunk_supply.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cerrno>
#include <utility>

#include "common/journal/format.hpp"
#include "common/os/helper_thread.hpp"

namespace gpuharness::journal {
namespace {

constexpr std::uint64_t chunks_before_help = 6;
constexpr std::size_t most_ready = 16;
constexpr std::size_t smallest_page = 4096;

}  // namespace

ChunkSupply::ChunkSupply(os::Fd file)
    : file_(os::move_to_high_number(std::move(file))), file_id_(os::FileId::of(file_.get())) {
  std::error_code unknown;
  path_ = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file_.get()), unknown);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  size_limit_ = limit.rlim_cur;
}

/// The program may have closed the journal's descriptor, and have its number for a file of its own.
/// Returns false, with errno set, if the journal cannot be opened again.
bool ChunkSupply::reopen_if_closed() {
  if (os::FileId::of(file_.get()) == file_id_) return true;
  file_.release();
  os::Fd again(open(path_.c_str(), O_RDWR | O_CLOEXEC));
  if (!again) return false;
  if (os::FileId::of(again.get()) != file_id_) {
    errno = ESTALE;
    return false;
  }
  file_ = os::move_to_high_number(std::move(again));
  return true;
}

/// Reserves the disk blocks first: a store into a hole on a full disk would raise SIGBUS.
void* ChunkSupply::map_next() {
  if (!reopen_if_closed()) return nullptr;
  const auto offset = static_cast<off_t>(mapped_ * format::chunk_bytes);
  int error = EFBIG;  // Growing past the limit would raise SIGXFSZ.
  if (offset + format::chunk_bytes <= size_limit_) {
    do error = posix_fallocate(file_.get(), offset, format::chunk_bytes);
    while (error == EINTR);
  }
  errno = error;
  if (error != 0) return nullptr;
  void* memory =
      mmap(nullptr, format::chunk_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), offset);
  if (memory == MAP_FAILED) return nullptr;
  ++mapped_;
  return memory;
}

void ChunkSupply::work_ahead() {
  while (auto* chunk = static_cast<volatile char*>(map_next())) {
    for (std::size_t at = 0; at < format::chunk_bytes; at += smallest_page) chunk[at] = 0;
    std::unique_lock lock(mutex_);
    const auto spent = std::exchange(spent_, {});
    lock.unlock();
    for (void* each : spent) munmap(each, format::chunk_bytes);
    lock.lock();
    ready_.push_back(const_cast<char*>(chunk));
    changed_.notify_all();
    if (ready_.size() == most_ready)
      changed_.wait(lock, [&] { return ready_.size() <= most_ready / 2; });
  }
  const std::lock_guard lock(mutex_);
  helper_is_running_ = false;
  changed_.notify_all();
}

void ChunkSupply::give_back(void* chunk) {
  const std::lock_guard lock(mutex_);
  if (helper_is_running_) return spent_.push_back(chunk);
  munmap(chunk, format::chunk_bytes);
}

void* ChunkSupply::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !helper_is_running_ || !ready_.empty(); });
  if (!ready_.empty()) {
    void* chunk = ready_.front();
    ready_.pop_front();
    if (ready_.size() == most_ready / 2) changed_.notify_all();
    return chunk;
  }
  void* chunk = map_next();
  if (chunk != nullptr && mapped_ >= chunks_before_help) {
    try {
      os::start_helper_thread([this] { work_ahead(); });
      helper_is_running_ = true;
    } catch (const std::system_error&) {
      // Without the helper, recording is merely slower.
    }
  }
  return chunk;
}

}  // namespace gpuharness::journal
