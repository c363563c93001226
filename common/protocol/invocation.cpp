#include "common/protocol/invocation.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace gpuharness::config {
namespace {

constexpr std::array needed_for_replay = std::to_array<std::string_view>({
    "BENCHMARK_FILTER",
    "CUDA_DEVICE_MAX_CONNECTIONS",
    "CUDA_DEVICE_ORDER",
    "CUDA_FORCE_PTX_JIT",
    "CUDA_LAUNCH_BLOCKING",
    "CUDA_MANAGED_FORCE_DEVICE_ALLOC",
    "CUDA_MODULE_LOADING",
    "CUDA_VISIBLE_DEVICES",
    "GPUHARNESS_SEED",
    "GPUHARNESS_SHAKE",
    "GTEST_ALSO_RUN_DISABLED_TESTS",
    "GTEST_DEATH_TEST_STYLE",
    "GTEST_FILTER",
    "GTEST_REPEAT",
    "GTEST_SHARD_INDEX",
    "GTEST_SHUFFLE",
    "GTEST_TOTAL_SHARDS",
    "LD_LIBRARY_PATH",
    "NVIDIA_TF32_OVERRIDE",
    "OMP_NUM_THREADS",
    "PYTHONPATH",
});

/// GoogleTest takes "--gtest_x", "-gtest_x" and "--gtest-x" alike.
std::string flag_name(std::string_view argument) {
  if (!argument.starts_with('-')) return {};
  argument.remove_prefix(argument.starts_with("--") ? 2 : 1);
  std::string name(argument.substr(0, argument.find('=')));
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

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

Invocation this_invocation(Framework framework, const Settings& settings) {
  Invocation invocation{framework, os::own_executable(), os::command_line_of(getpid()),
                        std::filesystem::current_path()};
  if (!invocation.arguments.empty()) {
    // A Python environment is a link to the interpreter, and is lost if that is followed.
    const auto as_started = os::find_program(invocation.arguments[0]);
    std::error_code error;
    if (framework == Framework::program && as_started &&
        equivalent(*as_started, invocation.program, error)) {
      invocation.program = absolute(*as_started).lexically_normal();
    }
    invocation.arguments.erase(invocation.arguments.begin());
  }
  os::Strings names = settings.record_env;
  names.insert(names.end(), needed_for_replay.begin(), needed_for_replay.end());
  const auto variables = os::all_variables();
  for (const auto& name : names) {
    if (variables.contains(name)) invocation.environment[name] = variables.at(name);
  }
  return invocation;
}

Invocation alone(Invocation original, const CaseRef& target) {
  if (original.framework == Framework::program) return original;
  if (original.framework == Framework::benchmark) {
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
  if (original.framework != Framework::gtest) return original;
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

std::uint64_t benchmark_repetitions(const os::Strings& arguments) {
  std::string count = os::env("BENCHMARK_REPETITIONS").value_or("");
  for (const auto& word : arguments) {
    if (flag_name(word) == "benchmark_repetitions") count = word.substr(word.find('=') + 1);
  }
  return os::to_unsigned(count).value_or(1);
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

bool is_side_run(const os::Strings& arguments) {
  return std::any_of(arguments.begin(), arguments.end(), [](const std::string& argument) {
    const std::string name = flag_name(argument);
    const bool negated = argument.ends_with("=0") || argument.ends_with("=false");
    return name == "help" || name == "h" || name == "gtest_internal_run_death_test" ||
           ((name == "gtest_list_tests" || name == "benchmark_list_tests") && !negated);
  });
}

}  // namespace gpuharness::config
