#include "debughooks/launch_sampler.hpp"

#include <unistd.h>

#include <utility>

#include "harness/intercept/kernel_module.hpp"

namespace gpuharness::debughooks {

/// A kernel may be waiting for the program to go on, so one wait in vain is the last of its case.
bool LaunchSampler::wait_until_idle() {
  constexpr os::Seconds limit(10);
  if (has_waited_in_vain_ || process_.stream_captures.maybe_active()) return false;
  CUcontext context = nullptr;
  intercept::Driver::installed().current_context(&context);
  has_waited_in_vain_ = !process_.wait_for_context(context, limit);
  return !has_waited_in_vain_;
}

void LaunchSampler::turn_on(CUmodule module) {
  if (turned_off_.contains(module) && wait_until_idle() && checks_.turn_on(module))
    turned_off_.erase(module);
}

CUresult LaunchSampler::launch(const intercept::LaunchCall& call, intercept::Next next) {
  // No other thread may launch between the wait for the device and the change of a module.
  const std::lock_guard lock(mutex_);
  {
    const intercept::InternalCalls internal;
    CUmodule module = intercept::module_of(call);
    ++launches_;
    const bool is_due =
        call.is_graph ||
        ++launches_of_shape_[{call.function, call.grid, call.block}] <= checked_launches_;
    if (!has_graph_ && is_due) turn_on(module);
    if (!has_graph_ && !is_due && !turned_off_.contains(module) && wait_until_idle() &&
        checks_.turn_off(module))
      turned_off_.insert(module);
    if (call.is_graph ? !turned_off_.empty() : turned_off_.contains(module)) {
      ++passed_over_;
      if (is_due) ++missed_;
    } else if (!is_due) {
      ++checked_anyway_;
    }
  }
  return next();
}

CUresult LaunchSampler::destroy_context(const intercept::DestroyContextCall& /*call*/,
                                        intercept::Next next) {
  {
    const intercept::InternalCalls internal;
    const std::lock_guard lock(mutex_);
    for (CUmodule each : std::set(turned_off_)) turn_on(each);
  }
  return next();
}

void LaunchSampler::prepare_graph(CUgraph /*graph*/) {
  const intercept::InternalCalls internal;
  const std::lock_guard lock(mutex_);
  if (std::exchange(has_graph_, true)) return;
  for (CUmodule each : std::set(turned_off_)) turn_on(each);
}

void LaunchSampler::begin_case(const std::string& /*name*/, bool /*is_replay_target*/) {
  const std::lock_guard lock(mutex_);
  launches_of_shape_.clear();
  has_waited_in_vain_ = false;
  launches_ = passed_over_ = missed_ = checked_anyway_ = 0;
}

void LaunchSampler::end_case() {
  const std::lock_guard lock(mutex_);
  if (passed_over_ + checked_anyway_ == 0) return;
  std::string text = "compute-sanitizer passed over " + std::to_string(passed_over_) + " of " +
                     std::to_string(launches_) + " launches (GPUHARNESS_SANITIZE_LAUNCHES)";
  if (missed_ > 0)
    text += ", and " + std::to_string(missed_) + " of those were among the first of their kernel";
  if (checked_anyway_ > 0) {
    text += "; it checked " + std::to_string(checked_anyway_) + " later ones too, because " +
            (has_graph_ ? "the process has made a graph" : "its patches could not be taken out");
  }
  process_.journal.notice(journal::NoticeKind::remark, text);
  os::say(STDOUT_FILENO, text);
}

}  // namespace gpuharness::debughooks
