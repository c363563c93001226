#include "harness/intercept/call_stacks.hpp"

#include <execinfo.h>

#include <array>

namespace gpuharness::intercept {

const std::string& CallStacks::take() {
  std::array<void*, 128> room{};
  const std::span addresses(room.data(), backtrace(room.data(), room.size()));
  const auto hash = std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(addresses.data()), addresses.size_bytes()});
  {
    const std::lock_guard lock(mutex_);
    const auto found = text_by_hash_.find(hash);
    if (found != text_by_hash_.end()) return found->second;
  }
  std::string text = texts_.of(addresses);
  const std::lock_guard lock(mutex_);
  return text_by_hash_.try_emplace(hash, std::move(text)).first->second;
}

}  // namespace gpuharness::intercept
