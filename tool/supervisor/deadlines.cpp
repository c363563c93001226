#include "tool/supervisor/deadlines.hpp"

#include <algorithm>

#include "common/protocol/ctest_variables.hpp"

namespace gpuharness::supervisor {
namespace {

/// cmake/detail/ctest/hooks.cmake sets these.
std::optional<os::Seconds> timeout_in(const char* variable) {
  const auto seconds = os::to_double(os::env(variable).value_or(""));
  return seconds && *seconds > 0 ? std::optional(os::Seconds(*seconds)) : std::nullopt;
}

}  // namespace

void Deadlines::configure(const settings::Settings& settings) {
  each_ = settings.hang;
  is_setting_ = settings.hang.has_value();
  if (!settings.hang_from_ctest) return;
  if (!each_) each_ = timeout_in(protocol::case_timeout_variable);  // Of a case in a batch.
  ctest_ = timeout_in(protocol::ctest_timeout_variable);
  if (!ctest_) return;
  margin_ = std::min(std::clamp(*ctest_ / 10, os::Seconds(1.5), os::Seconds(20)), *ctest_ / 3);
  if (settings.debug != settings::Debug::off) {
    // CTest's timeout has been lifted for the debugger's sake, so it is kept here instead.
    if (!each_) each_ = ctest_;
    ctest_.reset();
  }
}

std::optional<Deadlines::Expiry> Deadlines::check() {
  if (!phase_) return std::nullopt;
  const std::string running =
      "it was still running after " + os::seconds_text(phase_->elapsed().count());
  if (each_ && phase_->elapsed() > *each_)
    return Expiry{running + (is_setting_ ? " (GPUHARNESS_HANG_SECONDS)" : " (its TIMEOUT)"), true};
  if (!ctest_ || ctest_expiries_ > 1) return std::nullopt;
  if (run_.elapsed() < *ctest_ - (ctest_expiries_ == 0 ? margin_ : margin_ / 3))
    return std::nullopt;
  return Expiry{running + ", just before CTest's timeout of " + os::seconds_text(ctest_->count()),
                ++ctest_expiries_ == 1};
}

os::Seconds Deadlines::allowance(os::Seconds wanted) const {
  return ctest_ ? std::min(wanted, std::max(*ctest_ - run_.elapsed(), os::Seconds(0)) / 2) : wanted;
}

}  // namespace gpuharness::supervisor
