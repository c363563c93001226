#include "tool/frameworks/invocations.hpp"

#include <algorithm>

namespace gpuharness::frameworks {

using protocol::CaseRef;
using protocol::flag_name;
using protocol::Invocation;

namespace {

void drop_flag(Invocation& invocation, const std::string& name) {
  std::erase_if(invocation.arguments, [&](const auto& word) { return flag_name(word) == name; });
  std::erase_if(invocation.environment,
                [&](const auto& variable) { return os::lower(variable.first) == name; });
}

void set_flag(Invocation& invocation, const std::string& name, const std::string& value) {
  drop_flag(invocation, name);
  invocation.arguments.push_back("--" + name + "=" + value);
}

/// A program with a file reporter of its own refuses to run without the flag.
void discard_benchmark_report(Invocation& invocation) {
  const auto& words = invocation.arguments;
  if (os::env("BENCHMARK_OUT") || std::any_of(words.begin(), words.end(), [](const auto& word) {
        return flag_name(word) == "benchmark_out";
      })) {
    set_flag(invocation, "benchmark_out", "/dev/null");
  }
}

}  // namespace

Invocation alone(Invocation original, const CaseRef& target) {
  if (original.framework == protocol::framework::program) return original;
  if (original.framework == protocol::framework::benchmark) {
    discard_benchmark_report(original);
    original.arguments = with_benchmarks(original.arguments, {target.name});
    return original;
  }
  for (const auto* name : {"gtest_output", "gtest_repeat", "gtest_shuffle", "gtest_shard_index",
                           "gtest_total_shards"}) {
    drop_flag(original, name);
  }
  // A filter has no escapes, so its own characters become wildcards and the name settles the rest.
  std::string pattern = target.name;
  std::replace_if(
      pattern.begin(), pattern.end(), [](char c) { return c == ':' || c == '-' || c == '*'; }, '?');
  if (pattern.find('?') != std::string::npos) original.environment["GPUHARNESS_CASE"] = target.name;
  set_flag(original, "gtest_filter", pattern);
  if (target.seed != 0) set_flag(original, "gtest_random_seed", std::to_string(target.seed));
  return original;
}

Invocation in_original_order(Invocation original, const CaseRef& target) {
  if (original.framework != protocol::framework::gtest) return original;
  drop_flag(original, "gtest_output");
  set_flag(original, "gtest_repeat", std::to_string(target.iteration + 1));
  set_flag(original, "gtest_random_seed", std::to_string(target.first_seed));
  return original;
}

os::Strings with_benchmarks(os::Strings arguments, const os::Strings& names) {
  os::Strings patterns;
  for (const auto& name : names) {
    std::string& pattern = patterns.emplace_back();
    for (const char c : name) {
      if (std::string_view(R"(\^$.|?*+()[{)").find(c) != std::string_view::npos) pattern += '\\';
      pattern += c;
    }
  }
  Invocation invocation{.arguments = std::move(arguments)};
  set_flag(invocation, "benchmark_filter", "^(" + os::join(patterns, "|") + ")$");
  return invocation.arguments;
}

os::Strings for_capture_pass(os::Strings arguments, bool repeated) {
  Invocation invocation{.arguments = std::move(arguments)};
  discard_benchmark_report(invocation);
  const auto& words = invocation.arguments;
  const bool counted = std::any_of(words.begin(), words.end(), [](const auto& word) {
    return flag_name(word) == "benchmark_min_time" && word.ends_with('x');
  });
  if (!counted) set_flag(invocation, "benchmark_min_time", "0.05");  // 1.7 takes no unit.
  if (!repeated) set_flag(invocation, "benchmark_repetitions", "1");
  set_flag(invocation, "benchmark_enable_random_interleaving", "false");
  return invocation.arguments;
}

os::Strings for_listing(os::Strings arguments) {
  Invocation invocation{.arguments = std::move(arguments)};
  discard_benchmark_report(invocation);
  drop_flag(invocation, "benchmark_min_time");  // Without a unit it draws a warning into the list.
  set_flag(invocation, "benchmark_list_tests", "true");
  set_flag(invocation, "benchmark_format", "console");
  return invocation.arguments;
}

os::Strings with_seed(os::Strings arguments, std::uint32_t seed) {
  Invocation invocation{.arguments = std::move(arguments)};
  if (seed != 0) set_flag(invocation, "gtest_random_seed", std::to_string(seed));
  return invocation.arguments;
}

std::string shell_command(const Invocation& invocation) {
  std::string line = "(cd " + os::shell_quote(invocation.directory) + " &&";
  for (const auto& [name, value] : invocation.environment) {
    line += " export " + os::shell_quote(name + "=" + value) + " &&";
  }
  line += " exec " + os::shell_quote(invocation.program);
  for (const auto& argument : invocation.arguments) line += " " + os::shell_quote(argument);
  return line + ")";
}

std::string command_key(const Invocation& invocation) {
  os::Strings words = invocation.arguments;
  std::erase_if(words,
                [](const std::string& word) { return word.starts_with("--gtest_random_seed"); });
  const auto& variables = invocation.environment;
  for (const auto* name : {"GTEST_FILTER", "BENCHMARK_FILTER"}) {
    words.push_back(variables.contains(name) ? variables.at(name) : "");
  }
  return invocation.program + "\n" + os::join(words, "\n");
}

}  // namespace gpuharness::frameworks
