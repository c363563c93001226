#include "debughooks/values/device_steps.hpp"

#include <unistd.h>

#include "common/protocol/packing.hpp"

namespace gpuharness::debughooks {

CUresult DeviceSteps::take_step(Step step, intercept::Next next) {
  if (finished_) return next();
  const std::lock_guard lock(mutex_);
  if (finished_) return next();
  step.number = ++steps_;
  step.is_in_case = in_target_;
  if (step.launch != nullptr && step.is_in_case) launching_threads_.insert(gettid());
  for (const auto& observer : observers_) observer->before(step);
  const CUresult result = next();
  if (result != CUDA_SUCCESS) return result;
  for (const auto& observer : observers_) observer->after(step);
  return result;
}

CUresult DeviceSteps::release(const intercept::ReleaseCall& call, intercept::Next next) {
  if (const std::lock_guard lock(mutex_); !finished_) {
    for (const auto& observer : observers_) observer->before_release(call.address);
  }
  return next();
}

void DeviceSteps::note_variable(const intercept::FoundVariable& variable) {
  const std::lock_guard lock(mutex_);
  for (const auto& observer : observers_) observer->note_variable(variable);
}

void DeviceSteps::note_failure(const intercept::FailedAssertion& failure) {
  if (!in_target_) return;
  const std::lock_guard lock(mutex_);
  if (!finished_) {
    report_ = {true, std::string(failure.file), failure.line, std::string(failure.message)};
    return finish();
  }
  if (failure.line == assertion_line_) report_.later_messages.emplace_back(failure.message);
  // Altered data can make an assertion in a loop fail millions of times.
  constexpr unsigned most_failures = 20'000;
  constexpr std::size_t most_message_bytes = 64 << 20;
  message_bytes_ += failure.message.size();
  if (++failures_ < most_failures && message_bytes_ < most_message_bytes) return;
  end_case();
  _exit(1);
}

void DeviceSteps::end_case() {
  if (!in_target_.exchange(false)) return;
  const std::lock_guard lock(mutex_);
  if (!finished_) finish();
  if (!report_.later_messages.empty()) write_report();
}

/// The report is written at once, because the case may go on to crash.
void DeviceSteps::finish() {
  finished_ = true;
  report_.has_several_threads = launching_threads_.size() > 1;
  for (const auto& observer : observers_) observer->finish(report_);
  write_report();
}

void DeviceSteps::write_report() {
  protocol::Packer packer;
  packer(report_);
  os::write_file(report_file_, packer.bytes);
}

}  // namespace gpuharness::debughooks
