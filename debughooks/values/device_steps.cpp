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
  // Altered data can make an assertion in a loop fail millions of times.
  constexpr unsigned most_failures = 2000;
  const unsigned count = ++failures_;
  if (count == 1) {
    write_report({true, std::string(failure.file), failure.line, std::string(failure.message)});
  }
  if (count > most_failures && finished_) _exit(1);
}

void DeviceSteps::end_case() {
  if (in_target_.exchange(false)) write_report({});
}

void DeviceSteps::write_report(trace::Report report) {
  const std::lock_guard lock(mutex_);
  if (finished_) return;
  for (const auto& observer : observers_) observer->finish(report);
  os::write_file(report_file_, protocol::pack(std::move(report)));
  finished_ = true;
}

}  // namespace gpuharness::debughooks
