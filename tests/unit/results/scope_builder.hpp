#pragma once

#include <string>
#include <utility>

#include "common/journal/scope.hpp"
#include "common/os/text.hpp"

/// Makes up the records of a scope, as a test process would write them, without a GPU.
namespace gpuharness::test {

constexpr std::uint64_t microsecond = 1000;
constexpr std::uint64_t millisecond = 1000 * microsecond;
constexpr std::uint32_t case_thread = 1;

struct CallSpec {
  std::uint16_t result = 0;
  std::uint32_t thread = case_thread;
  bool is_driver = false;
  bool returns = true;
  std::uint64_t ns = 1;
};

struct KernelSpec {
  std::uint64_t ns = 10 * microsecond;
  std::uint32_t stream = 7;
  std::uint32_t blocks = 1000;
  std::uint32_t registers = 32;
  std::uint32_t shared_bytes = 0;
  std::uint32_t local_bytes = 0;
  std::uint32_t graph = 0;
  bool finishes = true;  ///< A kernel that does not finish has a device record without times.
  std::uint64_t queued_ns = 0;  ///< The time from its launch to its start.
};

/// Calls take 1 ns unless told otherwise. The host waits for each piece of device work, so `now`
/// passes its end.
class ScopeBuilder {
 public:
  journal::Scope scope;
  journal::Names names;
  journal::Limits limits{.events = 10'000};
  std::uint64_t now = millisecond;

  explicit ScopeBuilder(journal::ScopeKind kind = journal::ScopeKind::test,
                        const std::string& name = "Suite.Case") {
    add(journal::ScopeBegin{.time = now, .name = text(name), .kind = kind, .thread = case_thread});
  }

  journal::TextId text(const std::string& content) {
    const journal::TextId id = os::stable_hash(content);
    names.texts[id] = content;
    return id;
  }

  template <class Record>
  void add(const Record& record, std::uint32_t thread = case_thread) {
    const std::string_view bytes(reinterpret_cast<const char*>(&record), sizeof record);
    const journal::RawRecord raw{Record::tag, 1, thread, bytes};
    if (!names.add(raw)) scope.add(raw, limits);
  }

  // The functions that make a CUDA call return its correlation id.

  std::uint32_t call(const std::string& name, CallSpec spec = {}) {
    const std::uint64_t start = std::exchange(now, now + spec.ns);
    add(journal::Call{.start = start,
                      .end = spec.returns ? now : 0,
                      .name = text(name),
                      .correlation = ++correlation_,
                      .result = spec.result,
                      .is_driver = spec.is_driver},
        spec.thread);
    return correlation_;
  }

  /// A launch for which no device record arrives.
  std::uint32_t launch(const std::string& kernel, std::uint32_t stream = 7,
                       std::uint32_t blocks = 0) {
    add(journal::Launch{.time = now,
                        .number = ++launches_,
                        .name = text(kernel),
                        .grid = {blocks, 1, 1},
                        .correlation = correlation_ + 1,
                        .stream = stream});
    return call("cudaLaunchKernel");
  }

  void refused_launch(const std::string& kernel) {
    launch(kernel);
    add(journal::RefusedLaunch{.number = launches_, .name = text(kernel), .result = 1});
  }

  /// A launch and its device record. A kernel in a graph has only the record.
  std::uint32_t kernel(const std::string& name, KernelSpec spec = {}) {
    if (spec.graph == 0) launch(name, spec.stream, spec.blocks);
    now += spec.queued_ns;
    const std::uint64_t start = now;
    now += spec.ns;
    add(journal::DeviceWork{.start = spec.finishes ? start : 0,
                            .end = spec.finishes ? now : 0,
                            .name = text(name),
                            .kind = journal::WorkKind::kernel,
                            .correlation = correlation_,
                            .stream = spec.stream,
                            .graph = spec.graph,
                            .grid = {spec.blocks, 1, 1},
                            .registers = spec.registers,
                            .shared_bytes = spec.shared_bytes,
                            .local_bytes = spec.local_bytes});
    return correlation_;
  }

  std::uint32_t copy(std::uint64_t bytes, const std::string& api = "cudaMemcpy",
                     const std::string& kind = "Memcpy HtoD (pageable)",
                     std::uint64_t ns = microsecond) {
    call(api);
    const std::uint64_t start = now;
    now += ns;
    add(journal::DeviceWork{.start = start,
                            .end = now,
                            .name = text(kind),
                            .bytes = bytes,
                            .kind = journal::WorkKind::copy,
                            .correlation = correlation_});
    return correlation_;
  }

  std::uint32_t allocate(std::uint64_t address, std::uint64_t bytes) {
    call("cudaMalloc");
    add(journal::Memory{
        .time = now, .address = address, .bytes = bytes, .correlation = correlation_});
    return correlation_;
  }

  void release(std::uint64_t address) {
    call("cudaFree");
    add(journal::Memory{.time = now, .address = address, .change = journal::MemoryChange::release});
  }

  void notice(journal::NoticeKind kind, const std::string& message, std::uint64_t dropped = 0) {
    add(journal::Notice{.text = text(message), .dropped = dropped, .kind = kind});
  }

  void fail_assertion() { add(journal::Failure{.time = now, .message = text("Expected: true")}); }
  void fault() { add(journal::Fault{.time = now, .error = text("CUDA_ERROR_ILLEGAL_ADDRESS")}); }

  /// Ends the scope. Unless `record.host_ns` is given, the host took until `now`.
  journal::Scope& end(journal::ScopeEnd record = {}) {
    record.time = now;
    if (record.host_ns == 0) record.host_ns = now - scope.begin->time;
    add(record);
    scope.memory.apply_pending(limits.events);
    return scope;
  }

 private:
  std::uint32_t correlation_ = 0;
  std::uint64_t launches_ = 0;
};

}  // namespace gpuharness::test
