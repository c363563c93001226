#include "common/settings/origin.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace gpuharness::settings {
namespace {

struct RankVariables {
  const char* rank;
  const char* ranks;
};

/// The first launcher that has set its variables decides. Slurm comes last because mpirun inside a
/// Slurm job leaves every rank with the SLURM_PROCID of the batch script.
constexpr std::array launchers = std::to_array<RankVariables>({
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
});

/// Returns 0 if the variable is not set or is not a number.
std::uint32_t number_in(const char* variable) {
  return os::to_unsigned(os::env(variable).value_or("")).value_or(0);
}

void read_rank(Origin& origin) {
  for (const auto& [rank, ranks] : launchers) {
    if (!os::env(rank) || number_in(ranks) < 2) continue;
    origin.rank = number_in(rank);
    origin.ranks = number_in(ranks);
    return;
  }
}

/// As in GoogleTest, the last flag counts, and the variable only if there is no flag.
std::uint32_t number_in(const os::Strings& arguments, const std::string& flag,
                        const char* variable) {
  std::uint32_t number = number_in(variable);
  for (const std::string& argument : arguments) {
    if (argument.starts_with(flag))
      number = os::to_unsigned(argument.substr(flag.size())).value_or(0);
  }
  return number;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

const std::string& command_id() {
  static const std::string id =
      os::env(command_id_variable)
          .value_or(std::to_string(os::now_ns()) + "-" + std::to_string(getpid()));
  return id;
}

std::optional<CtestRun> CtestRun::current() {
  const auto id = os::env(id_variable);
  const auto folder = os::env(folder_variable);
  if (!id || !folder) return std::nullopt;
  return CtestRun{*id, *folder};
}

bool has_rank() {
  return std::any_of(launchers.begin(), launchers.end(), [](const RankVariables& launcher) {
    return os::env(launcher.rank) && number_in(launcher.ranks) > 0;
  });
}

Origin this_origin(const Settings& settings, const os::Strings& arguments) {
  Origin origin{.whole_suite = true, .host = host_name()};
  if (!settings.job.empty()) {
    origin.job = settings.job;
  } else if (const auto ctest = CtestRun::current()) {
    origin.job = ctest->id;
  } else {
    origin.job = command_id();
    origin.whole_suite = false;
  }
  origin.ctest_test = os::env(CtestRun::test_variable).value_or("");
  read_rank(origin);
  origin.shard = number_in(arguments, "--gtest_shard_index=", "GTEST_SHARD_INDEX");
  origin.shards = number_in(arguments, "--gtest_total_shards=", "GTEST_TOTAL_SHARDS");
  return origin;
}

}  // namespace gpuharness::settings
