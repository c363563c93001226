#include "tool/frameworks/invocations.hpp"

#include <algorithm>
#include <array>

#include "tool/frameworks/driver.hpp"

namespace gpuharness::frameworks {

protocol::Invocation alone(protocol::Invocation original, const protocol::CaseRef& target) {
  const Driver& driver = driver_for(original);
  return driver.alone(std::move(original), target);
}

std::string shell_command(const protocol::Invocation& invocation) {
  std::string line = "(cd " + os::shell_quote(invocation.directory) + " &&";
  for (const auto& [name, value] : invocation.environment) {
    line += " export " + os::shell_quote(name + "=" + value) + " &&";
  }
  line += " exec " + os::shell_quote(invocation.program);
  for (const auto& argument : invocation.arguments) line += " " + os::shell_quote(argument);
  return line + ")";
}

os::Strings own_arguments(const protocol::Invocation& invocation) {
  os::Strings own;
  for (const std::string& argument : invocation.arguments) {
    const std::string flag = protocol::flag_name(argument);
    if (!flag.starts_with("gtest_") && !flag.starts_with("benchmark_")) own.push_back(argument);
  }
  return own;
}

bool is_harmless_argument(const std::string& argument) {
  constexpr std::array harmless_flags = std::to_array<std::string_view>({
      "--benchmark_color",
      "--benchmark_context",
      "--benchmark_counters_tabular",
      "--benchmark_display_aggregates_only",
      "--benchmark_enable_random_interleaving",
      "--benchmark_filter",
      "--benchmark_format",
      "--benchmark_min_time",
      "--benchmark_min_warmup_time",
      "--benchmark_out_format",
      "--benchmark_repetitions",
      "--benchmark_report_aggregates_only",
      "--benchmark_time_unit",
      "--gtest_also_run_disabled_tests",
      "--gtest_break_on_failure",
      "--gtest_brief",
      "--gtest_catch_exceptions",
      "--gtest_color",
      "--gtest_death_test_style",
      "--gtest_fail_fast",
      "--gtest_filter",
      "--gtest_print_time",
      "--gtest_print_utf8",
      "--gtest_random_seed",
      "--gtest_repeat",
      "--gtest_shuffle",
      "--gtest_stack_trace_depth",
      "--gtest_throw_on_failure",
  });
  const std::string flag = argument.substr(0, argument.find('='));
  return argument == "--benchmark_out=/dev/null" ||
         std::find(harmless_flags.begin(), harmless_flags.end(), flag) != harmless_flags.end();
}

// The two functions below ask every driver, because a program that is not attached may use any
// framework without the tool knowing it.

std::string command_key(const protocol::Invocation& invocation) {
  os::Strings words = invocation.arguments;
  os::Strings filters;
  for (const Driver* driver : all_drivers()) {
    std::erase_if(words, [&](const std::string& word) { return driver->is_seed_argument(word); });
    if (driver->filter_variable() == nullptr) continue;
    const auto filter = invocation.environment.find(driver->filter_variable());
    filters.push_back(filter == invocation.environment.end() ? "" : filter->second);
  }
  words.insert(words.end(), filters.begin(), filters.end());
  return invocation.program + "\n" + os::join(words, "\n");
}

bool steers_a_framework(const std::string& variable) {
  return std::any_of(all_drivers().begin(), all_drivers().end(),
                     [&](const Driver* driver) { return driver->is_steered_by(variable); });
}

}  // namespace gpuharness::frameworks
