#include "tool/results/attempt_name.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

namespace gpuharness::results {
namespace {

/// Each 0 stands for any digit.
constexpr std::string_view attempt_time_shape = "00000000T000000.000";

bool is_attempt_time(std::string_view text) {
  return std::equal(
      text.begin(), text.end(), attempt_time_shape.begin(), attempt_time_shape.end(),
      [](char c, char shape) { return shape == '0' ? c >= '0' && c <= '9' : c == shape; });
}

std::string attempt_time(std::uint64_t unix_ms) {
  // A damaged journal may hold any time, and the year must keep to four digits.
  constexpr std::uint64_t in_the_year_9892 = 250'000'000'000'000;
  unix_ms = std::min(unix_ms, in_the_year_9892);
  const auto seconds = static_cast<std::time_t>(unix_ms / 1000);
  std::tm utc{};
  gmtime_r(&seconds, &utc);
  std::array<char, attempt_time_shape.size()> text{};
  std::strftime(text.data(), text.size(), "%Y%m%dT%H%M%S", &utc);
  return fmt::format("{}.{:03}", text.data(), unix_ms % 1000);
}

/// A damaged run.json may hold any id, which must not get into a path as it is.
std::string process_in_name(const std::string& id) {
  const bool is_hexadecimal = id.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hexadecimal && !id.empty() ? id : job_hash(id);
}

}  // namespace

std::string job_hash(const std::string& job) {
  const auto hash = os::stable_hash(job);
  return fmt::format("{:08x}", (hash ^ (hash >> 32)) & 0xffff'ffff);
}

std::string AttemptName::compose(const Result& result, journal::ScopeId scope) {
  const settings::Origin& origin = result.origin;
  std::string name = attempt_time(result.started_unix_ms);
  if (!origin.job.empty()) name += "-" + job_hash(origin.job);
  name += fmt::format("-{}-{:06}", process_in_name(result.run), scope);
  if (origin.ranks > 0) name += "-r" + std::to_string(origin.rank);
  if (origin.shards > 0) name += "-s" + std::to_string(origin.shard);
  return name;
}

std::optional<AttemptName> AttemptName::parse(const std::string& name) {
  os::Strings pieces = os::split(name, "-");
  if (pieces.empty() || !is_attempt_time(pieces[0])) return std::nullopt;
  AttemptName parsed{.time = pieces[0]};
  while (pieces.back().starts_with('r') || pieces.back().starts_with('s')) {
    parsed.rank_and_shard += pieces.back();
    pieces.pop_back();
  }
  // What remains is TIME-PROCESS-SCOPE or TIME-JOB-PROCESS-SCOPE.
  const bool has_job = pieces.size() == 4;
  if ((pieces.size() != 3 && !has_job) || !os::to_unsigned(pieces.back())) return std::nullopt;
  if (has_job) parsed.job = pieces[1];
  parsed.process = pieces[pieces.size() - 2];
  return parsed;
}

}  // namespace gpuharness::results
