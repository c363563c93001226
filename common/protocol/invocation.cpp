#include "common/protocol/invocation.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/protocol/variables.hpp"
#include "common/settings/helper_kernels.hpp"

namespace gpuharness::protocol {
namespace {

/// Variables that change what a test does and are known to hold no secret.
constexpr std::array needed_for_replay = std::to_array<std::string_view>({
    "BENCHMARK_FILTER",
    "CUDA_DEVICE_MAX_CONNECTIONS",
    "CUDA_DEVICE_ORDER",
    "CUDA_FORCE_PTX_JIT",
    "CUDA_LAUNCH_BLOCKING",
    "CUDA_MANAGED_FORCE_DEVICE_ALLOC",
    "CUDA_MODULE_LOADING",
    "CUDA_VISIBLE_DEVICES",
    "GPUHARNESS_ALIGN",
    "GPUHARNESS_CASE",
    "GPUHARNESS_GUARD_MB",
    "GPUHARNESS_HELPER_KERNELS",
    "GPUHARNESS_POOLS",
    "GPUHARNESS_SANITIZE",
    "GPUHARNESS_SANITIZE_LAUNCHES",
    "GPUHARNESS_SEED",
    "GPUHARNESS_SHAKE",
    "GTEST_ALSO_RUN_DISABLED_TESTS",
    "GTEST_DEATH_TEST_STYLE",
    "GTEST_FILTER",
    "GTEST_REPEAT",
    "GTEST_SHARD_INDEX",
    "GTEST_SHUFFLE",
    "GTEST_TOTAL_SHARDS",
    "NVIDIA_TF32_OVERRIDE",
    "OMP_NUM_THREADS",
    "TRITON_DEBUG",
    cases_variable,
});

/// A replay needs these too, but they can name code to load, programs to run or files to write.
/// CUDA does not start under AddressSanitizer without ASAN_OPTIONS=protect_shadow_gap=0.
constexpr std::array needed_and_powerful = std::to_array<std::string_view>({
    "ASAN_OPTIONS",
    "HWASAN_OPTIONS",
    "LD_LIBRARY_PATH",
    "LSAN_OPTIONS",
    "MSAN_OPTIONS",
    "PYTHONPATH",
    "TSAN_OPTIONS",
    "UBSAN_OPTIONS",
});

/// These would be too ordinary to recognise in the programs of other frameworks.
os::Strings side_run_flags(std::string_view framework) {
  if (framework == framework::catch2)
    return {"?", "libidentify", "list_listeners", "list_reporters", "list_tags", "list_tests"};
  if (framework == framework::pytest)
    return {"V", "co", "collect_only", "fixtures", "markers", "setup_plan", "version"};
  return {};
}

}  // namespace

std::string flag_name(std::string_view argument) {
  if (!argument.starts_with('-')) return {};
  argument.remove_prefix(argument.starts_with("--") ? 2 : 1);
  std::string name(argument.substr(0, argument.find('=')));
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

Invocation this_invocation(const std::string& framework, const settings::Settings& settings) {
  const auto process = os::to_unsigned(os::env(controller_variable).value_or(""));
  Invocation invocation{framework, os::own_executable(),
                        os::command_line_of(static_cast<pid_t>(process.value_or(getpid()))),
                        std::filesystem::current_path()};
  if (!invocation.arguments.empty()) {
    // The python of a virtual environment is a link to the interpreter. Following the link would
    // lose the environment, so the path is kept as it was typed.
    const auto as_started = os::find_program(invocation.arguments[0]);
    std::error_code error;
    const bool may_be_python = framework == framework::program || framework == framework::pytest;
    if (may_be_python && as_started && equivalent(*as_started, invocation.program, error)) {
      invocation.program = absolute(*as_started).lexically_normal();
    }
    invocation.arguments.erase(invocation.arguments.begin());
  }
  os::Strings names = settings.record_env;
  names.insert(names.end(), needed_for_replay.begin(), needed_for_replay.end());
  names.insert(names.end(), needed_and_powerful.begin(), needed_and_powerful.end());
  const auto variables = os::all_variables();
  for (const auto& name : names) {
    if (variables.contains(name)) invocation.environment[name] = variables.at(name);
  }
  if (!settings.helper_kernels.empty()) {
    invocation.environment[settings::helper_kernels_variable] =
        os::join(settings.helper_kernels, ",");
  }
  return invocation;
}

bool is_harmless_variable(std::string_view name) {
  return std::find(needed_for_replay.begin(), needed_for_replay.end(), name) !=
         needed_for_replay.end();
}

bool is_side_run(const os::Strings& arguments, std::string_view framework) {
  const auto own_flags = side_run_flags(framework);
  return std::any_of(arguments.begin(), arguments.end(), [&](const std::string& argument) {
    const std::string name = flag_name(argument);
    const bool negated = argument.ends_with("=0") || argument.ends_with("=false");
    return name == "help" || name == "h" || name == "gtest_internal_run_death_test" ||
           ((name == "gtest_list_tests" || name == "benchmark_list_tests") && !negated) ||
           std::ranges::count(own_flags, name) > 0;
  });
}

}  // namespace gpuharness::protocol
