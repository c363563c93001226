#include "tool/supervisor/deadlines.hpp"

#include <algorithm>

#include "common/protocol/ctest_variables.hpp"

namespace gpuharness::supervisor {
namespace {

std::optional<os::Seconds> timeout_in(const char* variable) {
  const auto seconds = os::to_double(os::env(variable).value_or(""));
  if (!seconds || !(*seconds > 0)) return std::nullopt;
  return os::Seconds(*seconds);
}

/// How long before CTest's timeout a hang is declared, which leaves time to save the evidence.
os::Seconds margin_before(os::Seconds timeout) {
  const os::Seconds a_tenth = std::clamp(timeout / 10, os::Seconds(1.5), os::Seconds(20));
  return std::min(a_tenth, timeout / 3);
}

}  // namespace

CtestTimeouts CtestTimeouts::from_environment() {
  return {timeout_in(protocol::ctest_timeout_variable),
          timeout_in(protocol::case_timeout_variable)};
}

Deadlines::Clock Deadlines::real_clock() {
  const os::Seconds earlier =
      timeout_in(protocol::ctest_elapsed_variable).value_or(os::Seconds(0)) / 1000;
  return [earlier, stopwatch = os::Stopwatch()] { return earlier + stopwatch.elapsed(); };
}

void Deadlines::configure(const settings::Settings& settings) {
  scope_limit_ = settings.hang;
  scope_limit_source_ = settings.hang ? "GPUHARNESS_HANG_SECONDS" : "its TIMEOUT";
  if (!settings.hang_from_ctest) return;
  if (!scope_limit_) scope_limit_ = timeouts_.of_each_case;
  if (settings.debug == settings::Debug::off) {
    run_limit_ = timeouts_.of_test;
  } else if (!scope_limit_) {
    // CTest's timeout has been lifted, so that it cannot end a debugger session. It is applied to
    // each scope instead.
    scope_limit_ = timeouts_.of_test;
  }
}

std::optional<Deadlines::Expiry> Deadlines::check() {
  if (!scope_began_) return std::nullopt;
  const os::Seconds now = clock_();
  const os::Seconds in_scope = now - *scope_began_;
  const auto still_running = [&] {
    return "it was still running after " + os::seconds_text(in_scope.count());
  };
  if (scope_limit_ && in_scope > *scope_limit_) {
    return Expiry{still_running() + " (" + scope_limit_source_ + ")"};
  }

  if (!run_limit_ || run_limit_expiries_ >= 2) return std::nullopt;
  const bool is_first = run_limit_expiries_ == 0;
  const os::Seconds margin = margin_before(*run_limit_) / (is_first ? 1 : 3);
  if (now < *run_limit_ - margin) return std::nullopt;
  ++run_limit_expiries_;
  return Expiry{
      still_running() + ", just before CTest's timeout of " + os::seconds_text(run_limit_->count()),
      is_first};
}

os::Seconds Deadlines::allowance(os::Seconds wanted) const {
  if (!run_limit_) return wanted;
  const os::Seconds time_left = std::max(*run_limit_ - clock_(), os::Seconds(0));
  return std::min(wanted, time_left / 2);
}

}  // namespace gpuharness::supervisor
