#include "harness/capture/call_details.hpp"

#include <execinfo.h>

#include <array>
#include <mutex>
#include <unordered_map>

#include "common/os/signature.hpp"
#include "common/os/stack.hpp"
#include "harness/capture/sink.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::capture {
namespace {

constexpr std::size_t longest_argument = 64;

/// Placing an address in its object takes far longer than finding it.
const std::string& text_of_stack(std::span<void* const> addresses) {
  static auto* const known = new std::unordered_map<std::size_t, std::string>;
  static std::mutex mutex;
  const auto key = std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(addresses.data()), addresses.size_bytes()});
  {
    const std::lock_guard lock(mutex);
    if (const auto found = known->find(key); found != known->end()) return found->second;
  }
  os::Stack stack = os::locate(addresses);
  std::erase_if(stack, [](const os::Frame& frame) {
    const std::string file = os::Path(frame.object).filename();
    return file.starts_with("libcupti") || file.starts_with("libcuda.") ||
           file.starts_with("libgpuharness");
  });
  const std::lock_guard lock(mutex);
  return known->try_emplace(key, os::stack_text(stack)).first->second;
}

}  // namespace

void record_stack(std::uint32_t correlation) {
  std::array<void*, 32> addresses{};
  const auto depth = static_cast<std::size_t>(backtrace(addresses.data(), addresses.size()));
  sink::append(journal::CallNote{sink::intern(text_of_stack({addresses.data(), depth})),
                                 correlation, journal::CallDetail::stack});
}

std::vector<std::string_view> arguments_of(CUfunction function, void** arguments) {
  const OwnCalls own;
  std::vector<std::string_view> values;
  if (function == nullptr || arguments == nullptr) return values;
  // The runtime passes a CUkernel and others a CUfunction; each query refuses the other's handle.
  const char* name = nullptr;
  const bool is_function = Driver::get()->function_name(&name, function) == CUDA_SUCCESS;
  Driver::Entry<CUfunction, std::size_t, std::size_t*, std::size_t*> parameter;
  Driver::get()->bind(parameter, is_function ? "cuFuncGetParamInfo" : "cuKernelGetParamInfo");
  for (std::size_t offset = 0, size = 0;
       parameter(function, values.size(), &offset, &size) == CUDA_SUCCESS;) {
    values.emplace_back(static_cast<const char*>(arguments[values.size()]), size);
  }
  return values;
}

void record_arguments(std::uint32_t correlation, CUfunction function, void** arguments) {
  os::Strings texts;
  for (const auto bytes : arguments_of(function, arguments))
    texts.push_back(os::to_hex(bytes.substr(0, longest_argument)));
  if (texts.empty()) return;
  sink::append(journal::CallNote{sink::intern(os::join(texts, " ")), correlation,
                                 journal::CallDetail::arguments});
}

}  // namespace gpuharness::capture
