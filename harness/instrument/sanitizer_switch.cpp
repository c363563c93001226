#include "harness/instrument/sanitizer_switch.hpp"

#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

#include "harness/instrument/sanitizer_library.hpp"
#include "harness/intercept/elf_symbols.hpp"

namespace gpuharness::instrument {
namespace {

class RecordingSwitch final : public SanitizerSwitch {
 public:
  RecordingSwitch() {
    instance_ = this;
    auto* const original = reinterpret_cast<void*>(api_.patch_instructions);
    auto* const replacement = reinterpret_cast<void*>(&note_hook);
    if (!intercept::redirect_symbol("sanitizerPatchInstructions", original, replacement))
      throw std::runtime_error("sanitizerPatchInstructions could not be intercepted");
    intercept::redirect_stored_pointers("libsanitizer-collection", original, replacement);
  }

  bool turn_off(CUmodule module) override {
    return !hooks_of(module).empty() && api_.unpatch_module(module) == SANITIZER_SUCCESS;
  }

  bool turn_on(CUmodule module) override {
    for (const auto& [instruction, function] : hooks_of(module)) {
      if (api_.patch_instructions(instruction, module, function.c_str()) != SANITIZER_SUCCESS)
        return false;
    }
    return api_.patch_module(module) == SANITIZER_SUCCESS;
  }

 private:
  using Hooks = std::map<Sanitizer_InstructionId, std::string>;

  static SanitizerResult note_hook(Sanitizer_InstructionId instruction, CUmodule module,
                                   const char* function) {
    const SanitizerResult result =
        instance_->api_.patch_instructions(instruction, module, function);
    const std::lock_guard lock(instance_->mutex_);
    if (result == SANITIZER_SUCCESS) instance_->hooks_[module][instruction] = function;
    return result;
  }

  Hooks hooks_of(CUmodule module) {
    const std::lock_guard lock(mutex_);
    return hooks_[module];
  }

  static inline RecordingSwitch* instance_ = nullptr;
  const SanitizerLibrary api_ = SanitizerLibrary::load();
  std::mutex mutex_;
  std::map<CUmodule, Hooks> hooks_;
};

}  // namespace

SanitizerSwitch& SanitizerSwitch::start() { return *new RecordingSwitch; }

}  // namespace gpuharness::instrument
