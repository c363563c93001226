#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace gpuharness::os {

/// Mixes a word of a stack into a key that stands for the words before it.
inline std::uint64_t extend_stack_key(std::uint64_t key, std::uintptr_t word) {
  constexpr std::uint64_t odd_multiplier = 0x9e37'79b9'7f4a'7c15;
  return (std::rotl(key, 23) ^ word) * odd_multiplier;
}

/// The calls that led to a function, together with the words of the stack that prove them.
///
/// Unwinding takes microseconds, but recognising a path that was unwound before takes nanoseconds.
/// A return address fixes the size of the caller's frame, and so where the next return address
/// lies. If the same frame is reached again and each of those words is unchanged, the calls are the
/// same. A frame that uses alloca has no fixed size, so saved frame pointers are compared too.
class CallPath {
 public:
  struct Word {
    const std::uintptr_t* place;
    std::uintptr_t value;
  };

  /// Unwinds the calling thread. `frame` is __builtin_frame_address(0) of one of the active
  /// functions, and the path begins with that function's caller.
  explicit CallPath(const void* frame);

  /// The innermost comes first. A very deep stack lacks its outermost calls.
  const std::vector<void*>& return_addresses() const { return return_addresses_; }

  /// It is false where return addresses do not lie on the stack as they do on x86-64.
  bool can_be_recognised() const { return !words_.empty(); }

  /// Gives the innermost word that has changed, with its present value, or a null place if the
  /// calls are the same. It must be called on the same thread and with the same frame active.
  Word first_change() const;

 private:
  void add_saved_frame_pointers(const std::uintptr_t* frame);

  std::vector<void*> return_addresses_;
  std::vector<Word> words_;  ///< In ascending order, so that no word is read before it is proven.
};

}  // namespace gpuharness::os
