#include "tool/results/attempt_name.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

namespace gpuharness::results {
namespace {

constexpr std::string_view time_shape = "00000000T000000.000";

bool is_time(std::string_view text) {
  return std::equal(
      text.begin(), text.end(), time_shape.begin(), time_shape.end(),
      [](char c, char shape) { return shape == '0' ? c >= '0' && c <= '9' : c == shape; });
}

}  // namespace

std::string job_hash(const std::string& job) {
  const auto hash = os::stable_hash(job);
  return fmt::format("{:08x}", (hash ^ (hash >> 32)) & 0xffff'ffff);
}

std::string AttemptName::compose(const Result& result, journal::ScopeId scope) {
  const settings::Origin& origin = result.origin;
  // A damaged journal may hold any time, and its run.json any id.
  const auto ms = std::min<std::uint64_t>(result.started_unix_ms, 250'000'000'000'000);
  const bool plain = result.run.find_first_not_of("0123456789abcdef") == std::string::npos;
  std::string name = fmt::format("{:%Y%m%dT%H%M%S}.{:03}-",
                                 fmt::gmtime(static_cast<std::time_t>(ms / 1000)), ms % 1000);
  if (!origin.job.empty()) name += job_hash(origin.job) + "-";
  name += fmt::format("{}-{:06}", plain && !result.run.empty() ? result.run : job_hash(result.run),
                      scope);
  if (origin.ranks > 0) name += fmt::format("-r{}", origin.rank);
  if (origin.shards > 0) name += fmt::format("-s{}", origin.shard);
  return name;
}

std::optional<AttemptName> AttemptName::parse(const std::string& name) {
  os::Strings pieces = os::split(name, "-");
  if (pieces.size() < 3 || !is_time(pieces[0])) return std::nullopt;
  AttemptName parsed{pieces[0]};
  for (; pieces.back()[0] == 'r' || pieces.back()[0] == 's'; pieces.pop_back())
    parsed.part += pieces.back();
  if (pieces.size() < 3 || pieces.size() > 4 || !os::to_unsigned(pieces.back()))
    return std::nullopt;
  if (pieces.size() == 4) parsed.job = pieces[1];
  return parsed;
}

}  // namespace gpuharness::results
