#include "harness/meters/loaded_cubins.hpp"

#include <algorithm>

namespace gpuharness::meters {

void LoadedCubins::add(std::uint32_t id, std::string_view image) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = entries_.try_emplace(id, image);
  const auto& functions = entry->second.cubin.functions();
  const auto is_kernel = [](const auto& function) { return function.is_kernel; };
  if (!is_new || std::all_of(functions.begin(), functions.end(), is_kernel)) return;
  for (const auto& function : functions) {
    if (function.is_kernel) callers_.insert(function.symbol);
  }
}

const LoadedCubins::Function& LoadedCubins::function(std::uint32_t id, const std::string& symbol) {
  const std::lock_guard lock(mutex_);
  auto& [image, cubin, functions] = entries_.try_emplace(id, "").first->second;
  if (const auto known = functions.find(symbol); known != functions.end()) return known->second;
  const debuginfo::Cubin::Function* found = cubin.find(symbol);
  Function function = found != nullptr ? Function{found->code, found->is_kernel,
                                                  debuginfo::LineMap(cubin.lines_of(*found))}
                                       : Function{.lines = debuginfo::LineMap({})};
  return functions.emplace(symbol, std::move(function)).first->second;
}

bool LoadedCubins::may_call_functions(std::string_view kernel) {
  const std::lock_guard lock(mutex_);
  return callers_.contains(kernel);
}

}  // namespace gpuharness::meters
