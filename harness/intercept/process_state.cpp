#include "harness/intercept/process_state.hpp"

#include <unistd.h>

#include <memory>

#include "common/os/text.hpp"

namespace gpuharness::intercept {

std::optional<CUresult> ProcessState::wait_for_context(CUcontext context, os::Seconds limit) {
  const auto result = std::make_shared<CUresult>();
  const auto wait = [context, result] {
    const Driver& driver = Driver::installed();
    const InternalCalls internal;
    if (driver.set_context(context) != CUDA_SUCCESS) return;
    *result = driver.synchronize_context();
    driver.set_context(nullptr);
  };
  return bounded_calls.run(wait, limit) ? std::optional(*result) : std::nullopt;
}

void ProcessState::check_before_end_of(CUcontext context) {
  // The limit matters only for a kernel that the program means to end by destroying its context.
  constexpr os::Seconds limit(5);
  if (context == nullptr || !journal.is_open() || stream_captures.maybe_active()) return;
  // Only a context that has had work is waited for, since the program may pass any handle.
  if (contexts.has(context)) faults.check(wait_for_context(context, limit).value_or(CUDA_SUCCESS));
}

void ProcessState::report_unavailable(const std::string& text) {
  journal.notice(journal::NoticeKind::unavailable, text);
  os::say(STDERR_FILENO, text);
}

}  // namespace gpuharness::intercept
