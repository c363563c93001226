#include "common/settings/origin.hpp"

#include <unistd.h>

#include <array>

namespace gpuharness::settings {
namespace {

std::uint32_t number_in(const char* variable) {
  return os::to_unsigned(os::env(variable).value_or("")).value_or(0);
}

/// Slurm comes last: mpirun inside one of its jobs leaves every rank the batch script's number.
void read_rank(Origin& origin) {
  for (const auto& [rank, size] : {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
                                   {"PMI_RANK", "PMI_SIZE"},
                                   {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    if (!os::env(rank) || number_in(size) < 2) continue;
    origin.rank = number_in(rank);
    origin.ranks = number_in(size);
    return;
  }
}

}  // namespace

std::optional<CtestRun> CtestRun::current() {
  const auto id = os::env("GPUHARNESS_INTERNAL_CTEST_RUN");
  const auto folder = os::env("GPUHARNESS_INTERNAL_CTEST_FOLDER");
  return id && folder ? std::optional(CtestRun{*id, *folder}) : std::nullopt;
}

Origin this_origin(const Settings& settings) {
  static const std::string this_start =
      std::to_string(os::now_ns()) + "-" + std::to_string(getpid());
  Origin origin{.job = settings.job};
  if (const auto ctest = CtestRun::current(); ctest && origin.job.empty()) origin.job = ctest->id;
  origin.whole_suite = !origin.job.empty();
  if (origin.job.empty()) origin.job = this_start;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  origin.host = host.data();
  read_rank(origin);
  origin.shard = number_in("GTEST_SHARD_INDEX");
  origin.shards = number_in("GTEST_TOTAL_SHARDS");
  return origin;
}

}  // namespace gpuharness::settings
