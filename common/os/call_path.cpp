#include "common/os/call_path.hpp"

#include <unwind.h>

#include <algorithm>

namespace gpuharness::os {
namespace {

/// Unoptimised Thrust puts about 25 calls between a launch and the user's line.
constexpr std::size_t most_calls_in_path = 64;

/// A function saves at most this many registers, directly below its return address.
constexpr std::ptrdiff_t most_saved_registers = 6;

struct Unwinding {
  const std::uintptr_t* frame;
  /// Each return address, with the place where a call instruction would have pushed it.
  std::vector<CallPath::Word> calls;
};

_Unwind_Reason_Code note_call(_Unwind_Context* context, void* data) {
  auto& [frame, calls] = *static_cast<Unwinding*>(data);
  const std::uintptr_t address = _Unwind_GetIP(context);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as numbers.
  const auto* place = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context)) - 1;
  if (address != 0 && (place > frame || !calls.empty())) calls.push_back({place, address});
  return calls.size() < most_calls_in_path ? _URC_NO_REASON : _URC_END_OF_STACK;
}

bool lies_lower(const CallPath::Word& a, const CallPath::Word& b) { return a.place < b.place; }

}  // namespace

// AddressSanitizer would object to the reading of the gaps that it leaves between local variables.
[[gnu::no_sanitize_address]] CallPath::CallPath(const void* frame) {
  Unwinding unwinding{static_cast<const std::uintptr_t*>(frame)};
  unwinding.calls.reserve(most_calls_in_path);
  _Unwind_Backtrace(note_call, &unwinding);
  // A signal handler's stack is not next to that of the code that it interrupted.
  bool is_on_stack = std::is_sorted(unwinding.calls.begin(), unwinding.calls.end(), lies_lower);
  return_addresses_.reserve(unwinding.calls.size());
  for (const Word& call : unwinding.calls) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return_addresses_.push_back(reinterpret_cast<void*>(call.value));
    is_on_stack = is_on_stack && *call.place == call.value;
  }
  if (!is_on_stack) return;
  words_ = std::move(unwinding.calls);
  add_saved_frame_pointers(unwinding.frame);
}

/// A frame pointer points just below a return address. Any such value among a function's saved
/// registers is taken for one, since comparing a word too many can only cause another unwinding.
[[gnu::no_sanitize_address]] void CallPath::add_saved_frame_pointers(const std::uintptr_t* frame) {
  const auto is_frame_pointer = [&](std::uintptr_t value) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const Word above{reinterpret_cast<const std::uintptr_t*>(value + sizeof value), 0};
    return !lies_lower(above, words_.front()) && !lies_lower(words_.back(), above) &&
           std::binary_search(words_.begin(), words_.end(), above, lies_lower);
  };
  std::vector<Word> words;
  words.reserve(2 * words_.size());
  const std::uintptr_t* lowest = frame;
  for (const Word& call : words_) {
    for (const auto* place = std::max(lowest, call.place - most_saved_registers);
         place < call.place; ++place) {
      const std::uintptr_t value = *place;
      if (is_frame_pointer(value)) words.push_back({place, value});
    }
    words.push_back(call);
    lowest = call.place + 1;
  }
  words_ = std::move(words);
}

[[gnu::no_sanitize_address]] CallPath::Word CallPath::first_change() const {
  for (const Word& word : words_) {
    const std::uintptr_t value = *word.place;
    if (value != word.value) return {word.place, value};
  }
  return {};
}

}  // namespace gpuharness::os
