#include "tool/replay/comparison/recorded_replay.hpp"

#include <algorithm>
#include <limits>

#include "common/protocol/packing.hpp"

namespace gpuharness::replay::comparison {

ReplayResult RecordedReplay::begin(Selection selection) {
  selection_ = selection;
  ReplayResult replay = record_from(1);
  if (replay.scope) list_kernels(replay);
  return replay;
}

ReplayResult RecordedReplay::record_from(std::uint64_t number) {
  // A repeat is mostly needed for one launch, so its first log is short.
  constexpr std::uint64_t short_log_launches = 200;
  // Both builds and their repeats share the time that is left.
  constexpr double share_of_time = 1.0 / 6;
  const bool is_short = first_ != this && !has_replayed_;
  const protocol::pass::CompareBuilds pass{
      .log = scratch_.path() / "outputs",
      .first_launch = number,
      .most_launches = is_short ? short_log_launches : std::numeric_limits<std::uint64_t>::max(),
      .most_bytes = 2 * settings_.scan_bytes,
      .most_seconds = replayer_.time_left().count() * share_of_time};
  log_.close();
  os::write_file(pass.log, "");
  ReplayResult replay = replayer_.run(first_->selection_, pass);
  log_.open(pass.log, std::ios::binary);
  device_ = {};
  latest_ = nullptr;
  has_replayed_ = true;
  can_go_on_ = false;
  return replay;
}

void RecordedReplay::list_kernels(const ReplayResult& replay) {
  static const std::string unrecorded = "(unrecorded kernel)";
  const journal::Scope& scope = *replay.scope;
  const auto failure = std::find_if(scope.failures.begin(), scope.failures.end(),
                                    [](const auto& each) { return each.is_break_request == 0; });
  kernel_names_.clear();
  kernels_.assign(failure != scope.failures.end() ? failure->launches_before : scope.tally.launches,
                  &unrecorded);
  for (const auto& launch : scope.launches) {
    if (launch.number == 0 || launch.number > kernels_.size()) continue;
    const auto [name, is_new] = kernel_names_.try_emplace(launch.name);
    if (is_new) name->second = replay.names.kernel(launch);
    kernels_[launch.number - 1] = &name->second;
  }
}

/// Host threads may launch in another order each time, and then no launch number means anything.
bool RecordedReplay::repeats_the_first(const ReplayResult& replay) const {
  std::map<const std::string*, journal::TextId> checked;
  for (const auto& launch : replay.scope->launches) {
    if (launch.number == 0 || launch.number > first_->kernels_.size()) continue;
    const std::string* kernel = first_->kernels_[launch.number - 1];
    const auto [entry, is_new] = checked.try_emplace(kernel, launch.name);
    if (is_new ? replay.names.kernel(launch) != *kernel : entry->second != launch.name)
      return false;
  }
  return true;
}

bool RecordedReplay::replay_from(std::uint64_t number) {
  if (!can_go_on_ || replayer_.time_left().count() <= 0) return false;
  const ReplayResult replay = record_from(number);
  const bool has_ended = replay.exit && !replay.why_case_did_not_run();
  if (has_ended && has_failed(replay) != must_fail_) was_flaky_ = true;
  if (has_ended && !was_flaky_ && repeats_the_first(replay)) return true;
  log_.close();
  return false;
}

std::optional<protocol::LaunchOutput> RecordedReplay::read_record() {
  std::string bytes(sizeof(std::uint64_t), '\0');
  const auto fill = [&] {
    return log_.read(bytes.data(), static_cast<std::streamsize>(bytes.size())).good();
  };
  if (!fill()) return std::nullopt;
  const auto size = protocol::unpack<std::uint64_t>(bytes);
  if (size > std::filesystem::file_size(scratch_.path() / "outputs")) return std::nullopt;
  bytes.resize(size);
  if (!fill()) return std::nullopt;
  return protocol::unpack<protocol::LaunchOutput>(bytes);
}

const LaunchImage* RecordedReplay::launch(std::uint64_t number) {
  using Kind = protocol::LaunchOutput::Kind;
  while (latest_ == nullptr || latest_->number < number) {
    auto record = read_record();
    if (record && record->kind == Kind::launch) {
      latest_ = &device_.apply(std::move(*record));
      continue;
    }
    if (record) can_go_on_ = record->kind == Kind::limit_reached;
    if (!replay_from(number)) return nullptr;
  }
  return latest_->number == number ? latest_ : nullptr;
}

bool has_failed(const ReplayResult& replay) {
  const auto& scope = replay.scope;
  return scope && (!scope->end || scope->end->status == journal::Status::failed || scope->fault);
}

}  // namespace gpuharness::replay::comparison
