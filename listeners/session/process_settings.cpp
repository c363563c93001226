#include "listeners/session/process_settings.hpp"

#include <unistd.h>

#include <cstdlib>
#include <random>

#include "common/settings/pool_switches.hpp"
#include "harness/capture/cupti_library.hpp"

namespace gpuharness::listeners {

settings::Settings parse_settings_or_exit(const os::Variables& text) {
  try {
    return settings::parse(text);
  } catch (const settings::SettingError& error) {
    // CTest hides what a passing test prints, so going on with a default would hide the mistake.
    os::say(STDERR_FILENO, error.what());
    _exit(2);
  }
}

void drop_impossible_checks(os::Variables& text, Unit unit) {
  settings::Settings settings = parse_settings_or_exit(text);
  const auto drop = [&](const char* variable, const std::string& value, const char* message) {
    text[variable] = value;
    setenv(variable, value.c_str(), 1);
    os::say(STDERR_FILENO, message);
  };
  if (settings.sanitizing() && unit != Unit::cases) {
    drop("GPUHARNESS_SANITIZE", "off",
         "GPUHARNESS_SANITIZE applies only to programs with cases, so this one is not checked");
  } else if (settings.sanitizing() && settings.shaking()) {
    drop(settings::shake_variable, "off",
         "nothing is shaken, because that would hide errors from compute-sanitizer");
    return;
  }
  const bool needs_cupti =
      (unit == Unit::timed_loops && settings.profiling()) ||
      (settings.shaking(settings::Shake::warps) && capture::program_links_cupti());
  if (needs_cupti && settings.shakes.erase(settings::Shake::warps) > 0) {
    drop(settings::shake_variable, settings::shake_list(settings.shakes),
         "warps are not shaken, because this program needs CUPTI");
  }
}

void pin_check_settings(settings::Settings& settings, const os::Variables& text) {
  if (settings.shaking()) {
    if (!settings.seed) settings.seed = std::random_device{}() % 1'000'000;
    setenv("GPUHARNESS_SEED", std::to_string(*settings.seed).c_str(), 1);
  }
  for (const char* name :
       {"SHAKE", "ALIGN", "GUARD_MB", "POOLS", "SANITIZE", "SANITIZE_LAUNCHES"}) {
    const auto given = text.find(std::string("GPUHARNESS_") + name);
    if (given != text.end() && (settings.shaking() || settings.sanitizing()))
      setenv(given->first.c_str(), given->second.c_str(), 1);
  }
  for (const auto& [name, value] : settings::pool_switches(settings))
    setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace gpuharness::listeners
