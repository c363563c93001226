#include "tool/analysis/kept_memory.hpp"

#include <algorithm>

namespace gpuharness::analysis {
namespace {

bool asks_to_end_a_context(const journal::Scope& scope, const journal::Names& names) {
  return std::any_of(scope.tally.calls.begin(), scope.tally.calls.end(), [&](const auto& call) {
    const std::string& name = names.text(call.first);
    return name.starts_with("cudaDeviceReset") || name.starts_with("cuDevicePrimaryCtxReset") ||
           name.starts_with("cuCtxDestroy");
  });
}

}  // namespace

void KeptMemory::follow(const journal::Scope& scope, const journal::Names& names) {
  release_ended_contexts();
  for (const std::uint64_t address : scope.memory.older_released()) release(address);

  // The CUDA runtime may end its contexts when the process exits, which frees nothing in the sense
  // of a leak. So an end that the program did not ask for counts only once another scope follows.
  ended_contexts_ = scope.memory.ended_contexts();
  const bool ends_count = !scope.is(journal::ScopeKind::setup) ||
                          (!ended_contexts_.empty() && asks_to_end_a_context(scope, names));
  if (ends_count) release_ended_contexts();

  for (const auto& [address, allocation] : scope.memory.live()) {
    const auto stack = scope.stacks.find(allocation.correlation);
    release(address);  // The driver gives an address out again only after it has been freed.
    live_[address] = {scope.id, allocation.bytes, allocation.time, allocation.context,
                      stack == scope.stacks.end() ? 0 : stack->second};
  }
}

void KeptMemory::release(std::uint64_t address) {
  if (const auto freed = live_.extract(address)) {
    sizes_freed_later_[freed.mapped().scope].insert(freed.mapped().bytes);
    ++calls_freed_later_[freed.mapped().scope][freed.mapped().stack];
  }
}

void KeptMemory::release_ended_contexts() {
  if (ended_contexts_.empty()) return;
  for (auto next = live_.begin(); next != live_.end();) {
    const auto& [address, allocation] = *next++;
    if (ended_contexts_.contains(allocation.context)) release(address);
  }
  ended_contexts_.clear();
}

std::map<journal::ScopeId, KeptAllocations> KeptMemory::by_scope() const {
  std::map<journal::ScopeId, KeptAllocations> kept;
  for (const auto& [address, allocation] : live_) kept[allocation.scope].push_back(allocation);
  return kept;
}

std::set<std::uint64_t> KeptMemory::sizes_freed_later(journal::ScopeId scope) const {
  const auto found = sizes_freed_later_.find(scope);
  return found == sizes_freed_later_.end() ? std::set<std::uint64_t>{} : found->second;
}

CountByStack KeptMemory::calls_freed_later(journal::ScopeId scope) const {
  const auto found = calls_freed_later_.find(scope);
  return found == calls_freed_later_.end() ? CountByStack{} : found->second;
}

bool KeptMemory::holds(std::uint64_t address) const {
  auto above = live_.upper_bound(address);
  if (above == live_.begin()) return false;
  const auto& [start, allocation] = *--above;
  return address - start < allocation.bytes;
}

}  // namespace gpuharness::analysis
