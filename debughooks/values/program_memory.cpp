#include "debughooks/values/program_memory.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include "harness/intercept/driver.hpp"

namespace gpuharness::debughooks {

std::string read_if_readable(std::uint64_t address, std::uint64_t bytes) {
  std::string content(bytes, '\0');
  const iovec to{content.data(), bytes};
  const iovec from{reinterpret_cast<void*>(address), bytes};  // NOLINT(performance-no-int-to-ptr)
  content.resize(std::max<ssize_t>(process_vm_readv(getpid(), &to, 1, &from, 1, 0), 0));
  return content;
}

trace::Place ProgramMemory::place_of(std::uint64_t address) const {
  const auto block = allocations_.holding(address);
  return block ? trace::Place{block->second.ordinal, address - block->first} : trace::Place{};
}

bool ProgramMemory::is_plain_host_memory(std::uint64_t address) const {
  return !allocations_.holding(address) && !read_if_readable(address, 1).empty();
}

bool ProgramMemory::is_download(const intercept::CopyCall& call) const {
  if (call.from.bytes() == 0 || is_plain_host_memory(call.from.start)) return false;
  const auto block = allocations_.holding(call.to.start);
  return block ? block->second.kind != journal::MemoryKind::device
               : is_plain_host_memory(call.to.start);
}

std::optional<std::uint64_t> ProgramMemory::copied_by_graph(CUgraphExec graph,
                                                            std::uint64_t address,
                                                            const std::string& value) const {
  for (const std::uint64_t source : process_.graph_copies.sources_of(graph, address)) {
    if (read(source, value.size()) == value) return source;
  }
  return std::nullopt;
}

bool ProgramMemory::wait() const {
  const intercept::InternalCalls internal;
  return !process_.stream_captures.maybe_active() &&
         intercept::Driver::installed().synchronize_context() == CUDA_SUCCESS;
}

std::string ProgramMemory::read(std::uint64_t address, std::uint64_t bytes) {
  const intercept::InternalCalls internal;
  std::string content(bytes, '\0');
  const auto result =
      intercept::Driver::installed().call("cuMemcpy", content.data(), address, bytes);
  return result == CUDA_SUCCESS ? content : std::string();
}

/// A copy from pageable memory may return before its data has arrived.
void ProgramMemory::write(std::uint64_t address, std::string_view bytes) {
  const intercept::InternalCalls internal;
  intercept::Driver::installed().call("cuMemcpy", address, bytes.data(), bytes.size());
  intercept::Driver::installed().synchronize_context();
}

}  // namespace gpuharness::debughooks
