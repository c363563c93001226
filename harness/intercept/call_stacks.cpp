#include "harness/intercept/call_stacks.hpp"

#include <execinfo.h>

#include <array>

#include "common/os/python_stack.hpp"

namespace gpuharness::intercept {

const std::string& CallStacks::take() {
  std::array<void*, 128> room{};
  const std::uint64_t python_key = os::python_stack_key();
  const std::span addresses(room.data(), python_key == 0 ? backtrace(room.data(), room.size()) : 0);
  const auto hash =
      python_key ^ std::hash<std::string_view>{}(
                       {reinterpret_cast<const char*>(addresses.data()), addresses.size_bytes()});
  {
    const std::lock_guard lock(mutex_);
    const auto found = text_by_hash_.find(hash);
    if (found != text_by_hash_.end()) return found->second;
  }
  std::string text = python_key != 0 ? os::stack_text(os::python_stack()) : texts_.of(addresses);
  const std::lock_guard lock(mutex_);
  return text_by_hash_.try_emplace(hash, std::move(text)).first->second;
}

}  // namespace gpuharness::intercept
