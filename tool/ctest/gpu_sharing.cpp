#include "tool/ctest/gpu_sharing.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/protocol/ctest_variables.hpp"

namespace gpuharness::ctest {
namespace {

constexpr std::uint64_t claimable_percent = 95;
constexpr std::uint64_t claim_percent_of_need = 110;

/// This stands in for the context and stacks of a test whose overhead could not be measured.
constexpr std::uint64_t assumed_overhead_mib = 1024;

/// Claims every GPU whole, so that no other test that uses a GPU runs at the same time.
Claim exclusive_claim(const GpuPool& pool) {
  Claim claim{.environment = std::string(protocol::alone_variable) + "=1"};
  if (!pool.ids.empty()) {
    claim.resource_groups = std::to_string(pool.ids.size()) + ",gpus:" + std::to_string(pool.slots);
  }
  return claim;
}

Claim claim_on_one_gpu(const protocol::MemoryNeed& need, const GpuPool& pool) {
  const std::uint64_t overhead = need.overhead_mib == 0 ? assumed_overhead_mib : need.overhead_mib;
  // A refused allocation is counted in the need, which can therefore be of any size. CTest would
  // not run a test that claims more than a GPU has.
  const std::uint64_t needed =
      std::min(need.allocated_mib, pool.slots) + std::min(overhead, pool.slots);
  const std::uint64_t slots = std::min(needed * claim_percent_of_need / 100, pool.slots);
  Claim claim{.resource_groups = "gpus:" + std::to_string(slots)};
  if (pool.ids.size() > 1) {
    claim.environment = std::string(protocol::offered_gpus_variable) + "=:" + pool.visible;
  }
  return claim;
}

}  // namespace

GpuPool parse_gpu_pool(std::string_view listing) {
  GpuPool pool;
  for (const auto& line : os::split(listing, "\n")) {
    const os::Strings words = os::split(line, " ");
    // The CUDA driver, or a library that the user preloads, may print lines of its own.
    if (words.size() != 2 || !os::to_unsigned(words[0])) continue;
    const auto mebibytes = os::to_unsigned(words[1]);
    if (!mebibytes) continue;
    if (pool.ids.empty()) pool.slots = *mebibytes * claimable_percent / 100;
    pool.ids.push_back(words[0]);
  }
  return pool;
}

std::string resource_file_text(const GpuPool& pool) {
  nlohmann::json file;
  file["version"] = {{"major", 1}, {"minor", 0}};
  nlohmann::json& gpus = file["local"][0]["gpus"];
  for (const auto& id : pool.ids) gpus.push_back({{"id", id}, {"slots", pool.slots}});
  return file.dump() + "\n";
}

Claim claim_for(const std::optional<protocol::MemoryNeed>& need, const GpuPool& pool) {
  if (!need || pool.ids.empty()) return exclusive_claim(pool);
  switch (need->devices) {
    case protocol::MemoryNeed::no_device:
      return {};
    case protocol::MemoryNeed::first_device:
      return claim_on_one_gpu(*need, pool);
    default:
      return exclusive_claim(pool);
  }
}

}  // namespace gpuharness::ctest
