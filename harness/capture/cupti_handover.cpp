#include "harness/capture/cupti_handover.hpp"

#include <dlfcn.h>

#include <array>
#include <mutex>
#include <utility>

#include "harness/intercept/elf_symbols.hpp"

namespace gpuharness::capture {
namespace {

constexpr std::array functions_of_a_client{
    "cuptiSubscribe",
    "cuptiSubscribe_v2",
    "cuptiActivityRegisterCallbacks",
    "cuptiActivityRegisterTimestampCallback",
    "cuptiActivitySetAttribute",
    "cuptiActivityEnable",
    "cuptiActivityEnableAndDump",
    "cuptiActivityEnableContext",
    "cuptiFinalize",
};

/// None of those functions has more than four parameters, and each is an integer or a pointer.
using ClientFunction = CUptiResult (*)(void*, void*, void*, void*);

// CUPTI's signatures have no room for a pointer of ours.
std::array<ClientFunction, functions_of_a_client.size()> original_client_functions;
void (*before_another_client)() = nullptr;
std::once_flag handed_over_once;

template <std::size_t Index>
CUptiResult hand_over_and_call(void* first, void* second, void* third, void* fourth) {
  std::call_once(handed_over_once, before_another_client);
  return original_client_functions[Index](first, second, third, fourth);
}

template <std::size_t Index>
void redirect_client_function(void* library) {
  void* original = dlsym(library, functions_of_a_client[Index]);
  if (original == nullptr) return;
  original_client_functions[Index] = reinterpret_cast<ClientFunction>(original);
  intercept::redirect_symbol(functions_of_a_client[Index], original,
                             reinterpret_cast<void*>(&hand_over_and_call<Index>));
}

}  // namespace

void call_before_another_client(const Cupti& cupti, void (*hand_over)()) {
  if (before_another_client != nullptr) return;  // A forked child has its parent's redirections.
  before_another_client = hand_over;
  [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    (redirect_client_function<Index>(cupti.library), ...);
  }
  (std::make_index_sequence<functions_of_a_client.size()>{});
}

void hand_over_now() {
  if (before_another_client != nullptr) std::call_once(handed_over_once, before_another_client);
}

}  // namespace gpuharness::capture
